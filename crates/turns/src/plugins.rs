//! Loads the built-in plugins that are switched on, then the user's and the project's.

use porthole_config::Settings;
use porthole_script::{BUILT_IN, Plugin};
use porthole_tool::Registry;

pub(crate) struct Plugins {
    pub loaded: Vec<Plugin>,
    /// The built-in ones that are on.
    pub switched_on: Vec<&'static str>,
    /// Why others are left out.
    pub warnings: Vec<String>,
}

/// A plugin cannot take the name of one of `own_tools`, and so cannot pass for it.
pub(crate) async fn load(settings: &Settings, own_tools: &Registry) -> Plugins {
    let switches = &settings.config.builtin;
    let built_in: Vec<_> =
        BUILT_IN.iter().filter(|it| switches.get(it.name) == Some(&true)).collect();
    let mut warnings = Vec::new();
    for name in switches.keys().filter(|name| BUILT_IN.iter().all(|it| it.name != *name)) {
        let names = BUILT_IN.map(|plugin| plugin.name).join(", ");
        warnings.push(format!("There is no built-in plugin {name:?}. Choose from {names}."));
    }
    let sources = built_in.iter().map(|it| (it.name.to_owned(), it.source.to_owned()));
    let files =
        settings.plugins.iter().map(|it| (it.path.display().to_string(), it.source.clone()));

    let mut loaded = Vec::new();
    for (file, source) in sources.chain(files).collect::<Vec<_>>() {
        match Plugin::load(file.clone(), source).await {
            Ok(plugin) if plugin.is_tool() && own_tools.find(plugin.name()).is_some() => {
                warnings.push(format!(
                    "The plugin {file} is left out. Its name is a tool's: choose another"
                ));
            }
            Ok(plugin) => loaded.push(plugin),
            Err(error) => warnings.push(error.to_string()),
        }
    }
    Plugins { loaded, switched_on: built_in.iter().map(|plugin| plugin.name).collect(), warnings }
}
