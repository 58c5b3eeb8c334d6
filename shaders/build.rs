//! Links each pass with the modules that it imports, validates it, and lists its bindings.
//!
//! The constants and structs of `inkfold-encoding` are in scope in every module, as are `THREADS`,
//! `ROWS` and `Sum` of the pass that imports it.

use std::error::Error;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

use inkfold_encoding::shared;
use naga::valid::{Capabilities, ValidationFlags, Validator};
use naga::{AddressSpace, ImageClass, Module, StorageAccess, TypeInner};
use wesl::{CompileOptions, ManglerKind, VirtualResolver, Wesl};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result<()> {
    println!("cargo::rerun-if-changed=wgsl");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let passes: Vec<(String, String)> = read_folder("wgsl")?;
    let mut table = String::new();
    for (name, _) in &passes {
        let (portable, module): (String, Module) = link(name, &passes, false)?;
        fs::write(out.join(format!("{name}.wgsl")), &portable)?;
        fs::write(out.join(format!("{name}_subgroups.wgsl")), link(name, &passes, true)?.0)?;
        let include = |suffix: &str| format!("include_str!(concat!(env!(\"OUT_DIR\"), \"/{name}{suffix}.wgsl\"))");
        writeln!(
            table,
            "/// `{name}.wgsl`.\npub static {}: Shader = Shader {{ name: {name:?}, portable: {}, with_subgroups: {}, bindings: &[{}] }};",
            name.to_uppercase(),
            include(""),
            include("_subgroups"),
            bindings(&module).join(", "),
        )?;
    }
    Ok(fs::write(out.join("shaders.rs"), table)?)
}

/// The name and text of each WGSL file.
fn read_folder(folder: &str) -> Result<Vec<(String, String)>> {
    let mut files: Vec<(String, String)> = Vec::new();
    for entry in fs::read_dir(Path::new(folder))? {
        let path: PathBuf = entry?.path();
        if let (Some(name), true) = (path.file_stem(), path.extension().is_some_and(|extension| extension == "wgsl")) {
            files.push((name.to_string_lossy().into_owned(), fs::read_to_string(&path)?));
        }
    }
    files.sort();
    Ok(files)
}

fn link(name: &str, passes: &[(String, String)], subgroups: bool) -> Result<(String, Module)> {
    let mut resolver = VirtualResolver::new();
    for (name, text) in read_folder("wgsl/lib")?.iter().chain(passes) {
        let generated: String = if name == "heap" { shared::loaders() } else { String::new() };
        resolver.add_module(format!("package::{name}").parse()?, format!("{text}{generated}").into());
    }
    let mut linker = Wesl::new_barebones().set_custom_resolver(resolver);
    linker.set_options(CompileOptions { validate: false, keep_root: true, ..CompileOptions::default() });
    linker.set_mangler(ManglerKind::None).set_feature("SUBGROUPS", subgroups);
    let linked: String =
        linker.compile(&format!("package::{name}").parse()?).map_err(|error| fail(name, error))?.to_string();
    let source: String = shared::declarations() + &linked;
    let module: Module =
        naga::front::wgsl::parse_str(&source).map_err(|error| fail(name, error.emit_to_string(&source)))?;
    let capabilities: Capabilities = if subgroups { Capabilities::SUBGROUP } else { Capabilities::empty() };
    Validator::new(ValidationFlags::all(), capabilities)
        .validate(&module)
        .map_err(|error| fail(name, error.emit_to_string(&source)))?;
    Ok((source, module))
}

fn fail(name: &str, error: impl std::fmt::Display) -> String {
    eprintln!("{error}");
    format!("{name}.wgsl does not build")
}

fn bindings(module: &Module) -> Vec<String> {
    let describe = |variable: &naga::GlobalVariable| -> Option<String> {
        let access: &str = match variable.space {
            AddressSpace::Uniform => "Uniform",
            AddressSpace::Storage { access } if access.contains(StorageAccess::STORE) => "Write",
            AddressSpace::Storage { .. } => "Read",
            _ if matches!(
                module.types[variable.ty].inner,
                TypeInner::Image { class: ImageClass::Storage { .. }, .. }
            ) =>
            {
                "Target"
            }
            _ => "Texture",
        };
        let (name, slot): (&str, u32) = (variable.name.as_deref()?, variable.binding?.binding);
        Some(format!("Binding {{ name: {name:?}, slot: {slot}, access: Access::{access} }}"))
    };
    module.global_variables.iter().filter_map(|(_, variable)| describe(variable)).collect()
}
