#![cfg(test)]

mod cards;
mod commands;
mod grants;
mod hiding;
mod hosts;
mod paths;
mod presets;
mod rules;
mod secrets;
mod support;
