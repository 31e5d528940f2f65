//! Writes the C# declarations of the C ABI to the file that the argument names.

use std::{
    env,
    error::Error,
    fs,
    path::{Path, PathBuf},
};

fn sources(folder: &Path) -> std::io::Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        files.extend(if path.is_dir() { sources(&path)? } else { vec![path] });
    }
    files.sort();
    Ok(files)
}

fn main() -> Result<(), Box<dyn Error>> {
    let destination = env::args_os().nth(1).ok_or("name the file to write")?;
    let files = sources(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../src/ffi"))?;
    (files.iter())
        .fold(csbindgen::Builder::default(), csbindgen::Builder::input_extern_file)
        .csharp_namespace("Sepset.Native")
        .csharp_class_name("NativeMethods")
        .csharp_class_accessibility("public")
        .csharp_dll_name("sepset")
        .csharp_dll_name_if("UNITY_IOS && !UNITY_EDITOR", "__Internal")
        .csharp_generate_const_filter(|name| name.starts_with("SEPSET_"))
        .csharp_type_rename(|name| if name == "size_t" { "nuint".to_owned() } else { name })
        .generate_csharp_file(&destination)?;

    // csbindgen drops an array's length where that is a named constant.
    let declarations = fs::read_to_string(&destination)?;
    Ok(fs::write(
        destination,
        declarations.replace("message[]", "message[(int)NativeMethods.SEPSET_MESSAGE_SIZE]"),
    )?)
}
