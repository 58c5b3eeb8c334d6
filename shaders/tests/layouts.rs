//! Shared structs have the same layout in Rust as naga gives their WGSL.

use inkfold_encoding::shared;

#[test]
fn shared_structs_match_nagas_layouts() {
    let module = naga::front::wgsl::parse_str(&shared::declarations()).unwrap();
    let structs: Vec<_> = shared::ALL.iter().flat_map(|shared| shared.structs).collect();
    assert!(structs.len() > 10);
    for rust in structs {
        let (_, wgsl) = module.types.iter().find(|(_, ty)| ty.name.as_deref() == Some(rust.name)).unwrap();
        let naga::TypeInner::Struct { members, span } = &wgsl.inner else { panic!("{} is no struct", rust.name) };
        let offsets: Vec<_> =
            members.iter().map(|member| (member.name.as_deref().unwrap(), member.offset as usize)).collect();
        let expected: Vec<_> = rust.fields.iter().map(|field| (field.name, field.offset)).collect();
        assert_eq!((offsets, *span as usize), (expected, rust.size), "{}", rust.name);
    }
}
