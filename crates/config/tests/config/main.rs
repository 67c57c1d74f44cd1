#![cfg(test)]

mod agents;
mod editing;
mod foreign;
mod imports;
mod instructions;
mod keys;
mod layers;
mod mistakes;
mod support;
mod trust;
