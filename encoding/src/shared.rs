//! Declares structs and constants once, for both Rust and WGSL.
//!
//! Each module that shares items lists them in a `SHARED` table, from which the shader build
//! writes WGSL.

use std::fmt::Write;

/// A Rust type with a WGSL twin of the same layout.
pub trait Wgsl {
    /// The twin's name.
    const NAME: &'static str;
}

macro_rules! twins {
    ($($rust:ty => $wgsl:literal),*) => {
        $(impl Wgsl for $rust { const NAME: &'static str = $wgsl; })*
    };
}
twins!(u32 => "u32", i32 => "i32", f32 => "f32");
twins!([u32; 2] => "vec2u", [i32; 2] => "vec2i", [f32; 2] => "vec2f", [f32; 4] => "vec4f");

/// A field of a shared struct.
#[derive(Debug)]
pub struct Field {
    /// Its name in both languages.
    pub name: &'static str,
    /// Its WGSL type.
    pub wgsl_type: &'static str,
    /// Its offset in Rust, in bytes.
    pub offset: usize,
}

/// A shared struct.
#[derive(Debug)]
pub struct Struct {
    /// Its name in both languages.
    pub name: &'static str,
    /// Its size in Rust, in bytes.
    pub size: usize,
    /// Its fields, in order.
    pub fields: &'static [Field],
}

/// What one module shares.
#[derive(Debug)]
pub struct Shared {
    /// Writes the constants as WGSL.
    pub constants: fn() -> String,
    /// The structs.
    pub structs: &'static [Struct],
}

/// Everything that is shared.
pub const ALL: [&Shared; 7] = [
    &crate::blend::SHARED,
    &crate::filter::step::SHARED,
    &crate::flatten::SHARED,
    &crate::grid::SHARED,
    &crate::passes::SHARED,
    &crate::records::SHARED,
    &crate::tags::SHARED,
];

/// WGSL declarations of all shared constants and structs.
pub fn declarations() -> String {
    let mut wgsl: String = ALL.iter().map(|shared| (shared.constants)()).collect();
    for item in ALL.iter().flat_map(|shared| shared.structs) {
        let fields: Vec<String> =
            item.fields.iter().map(|field| format!("{}: {}", field.name, field.wgsl_type)).collect();
        let _ = writeln!(wgsl, "struct {} {{ {} }}", item.name, fields.join(", "));
    }
    wgsl
}

/// WGSL functions `load_T(base, index)` that read each scene record from an array of words
/// named `heap`, given `read_u32(at)` and the like for the built-in types.
pub fn loaders() -> String {
    let mut wgsl = String::new();
    for Struct { name, size, fields } in crate::records::SHARED.structs {
        let reads: Vec<String> =
            fields.iter().map(|field| format!("read_{}(at + {}u)", field.wgsl_type, field.offset / 4)).collect();
        let (reads, words): (String, usize) = (reads.join(", "), size / 4);
        let _ = writeln!(wgsl, "fn read_{name}(at: u32) -> {name} {{ return {name}({reads}); }}");
        let _ = writeln!(
            wgsl,
            "fn load_{name}(base: u32, index: u32) -> {name} {{ return read_{name}(base + index * {words}u); }}"
        );
    }
    wgsl
}

macro_rules! shared_with_wgsl {
    (
        constants { $($(#[$const_doc:meta])* $constant:ident: $const_type:ty = $value:expr;)* }
        $($(#[$doc:meta])* struct $name:ident {
            $($(#[$field_doc:meta])* $field:ident: $field_type:ty,)*
        })*
    ) => {
        $($(#[$const_doc])* pub const $constant: $const_type = $value;)*
        $(
            $(#[$doc])*
            #[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
            #[repr(C)]
            pub struct $name { $($(#[$field_doc])* pub $field: $field_type,)* }

            impl $crate::shared::Wgsl for $name { const NAME: &'static str = stringify!($name); }
        )*

        /// The items of this module that shaders see too.
        pub const SHARED: $crate::shared::Shared = $crate::shared::Shared {
            constants: || [$(format!(
                "const {}: {} = {:?};\n",
                stringify!($constant), <$const_type as $crate::shared::Wgsl>::NAME, $constant
            ),)*].concat(),
            structs: &[$($crate::shared::Struct {
                name: stringify!($name),
                size: size_of::<$name>(),
                fields: &[$($crate::shared::Field {
                    name: stringify!($field),
                    wgsl_type: <$field_type as $crate::shared::Wgsl>::NAME,
                    offset: std::mem::offset_of!($name, $field),
                },)*],
            },)*],
        };
    };
}
pub(crate) use shared_with_wgsl;
