//! The WGSL passes of the inkfold renderer, linked and validated at build time.

/// One WGSL file with all that it imports.
#[derive(Debug)]
pub struct Shader {
    /// The file's name.
    pub name: &'static str,
    /// Source that needs only WebGPU's defaults.
    pub portable: &'static str,
    /// Source with the same results that uses subgroup operations, of any subgroup size.
    pub with_subgroups: &'static str,
    /// Its resources, all in group 0.
    pub bindings: &'static [Binding],
}

/// A resource that a shader declares.
#[derive(Debug)]
pub struct Binding {
    /// Its name in the source.
    pub name: &'static str,
    /// Its `@binding`.
    pub slot: u32,
    /// How it is used.
    pub access: Access,
}

/// How a shader uses a resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// A uniform buffer.
    Uniform,
    /// A storage buffer that is only read.
    Read,
    /// A storage buffer that is written.
    Write,
    /// A storage texture, whose format the source gives as `rgba8unorm`.
    Target,
    /// A float texture that is read.
    Texture,
}

include!(concat!(env!("OUT_DIR"), "/shaders.rs"));
