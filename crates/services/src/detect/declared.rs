//! The services that the config names, with what their commands and files add.

use indexmap::IndexMap;
use porthole_config::ServiceConfig;
use porthole_workspace::Workspace;

use super::command::{ends_with_server, known_server, reload_of};
use super::folder::Folder;
use super::node::{self, Package};
use crate::Service;
use crate::app::{Reload, Role};

pub(super) async fn services(
    workspace: &dyn Workspace,
    declared: &IndexMap<String, ServiceConfig>,
) -> Vec<Service> {
    let mut services: Vec<Service> = Vec::new();
    for (name, config) in declared {
        let folder = Folder::open(workspace, config.folder()).await;
        let guess = guess(&folder, &config.command).await;
        let is_free = |port: &u16| {
            let mut named =
                declared.values().map(|it| it.port).chain(services.iter().map(|it| it.port));
            !named.any(|other| other == Some(*port))
        };
        let port = config.port.or(guess.port.filter(is_free));
        let is_needed_by_another = declared.values().any(|other| other.after.contains(name));
        let role = match guess.role {
            _ if declared.len() == 1 || super::is_frontend_name(name) => Role::Frontend,
            _ if port.is_none() => Role::Worker,
            _ if is_needed_by_another || super::is_backend_name(name) => Role::Support,
            Role::Frontend => Role::Frontend,
            _ => Role::Backend,
        };
        services.push(Service {
            name: name.clone(),
            port,
            is_port_declared: config.port.is_some(),
            after: config.after.clone(),
            ready: config.ready.clone().filter(|ready| !ready.is_empty()),
            role,
            reload: match config.restart {
                Some(true) => Reload::Never,
                Some(false) => Reload::NotNeeded,
                None => guess.reload,
            },
            ..guess
        });
    }
    services
}

async fn guess(folder: &Folder<'_>, command: &str) -> Service {
    let script = regex!(r"^(?:npm|pnpm|yarn|bun) (?:run )?([\w:-]+)$").captures(command.trim());
    if let (Some(script), Some(package)) = (script, Package::of(folder).await) {
        return package.service_running(command.to_owned(), &script[1]).await;
    }
    let known = known_server(command);
    // Django takes no second address.
    let takes_flag = ends_with_server(command) && !command.contains("runserver ");
    Service {
        command: command.to_owned(),
        cwd: folder.path.clone(),
        port: node::port_of(folder, command).await,
        port_flag: known.and_then(|it| it.port_flag).filter(|_| takes_flag).map(str::to_owned),
        role: known.map_or(Role::Backend, |server| server.role),
        reload: reload_of(command),
        ..Service::default()
    }
}
