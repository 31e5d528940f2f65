//! Tells the tests whether the reference data is at hand. With the feature `capi`, it also generates the C header
//! into `OUT_DIR` and gives the shared library its soname.

use std::env;

fn main() {
    #[cfg(feature = "capi")]
    capi::prepare();
    println!("cargo::rerun-if-env-changed=SEPSET_SHARED");
    println!("cargo::rustc-check-cfg=cfg(shared_data)");
    if env::var_os("SEPSET_SHARED").is_some_and(|folder| !folder.is_empty()) {
        println!("cargo::rustc-cfg=shared_data");
    }
}

#[cfg(feature = "capi")]
mod capi {
    use std::{env, fs, path::Path};

    pub fn prepare() {
        let out_dir = env::var_os("OUT_DIR").expect("cargo sets OUT_DIR");
        let out_dir = Path::new(&out_dir);
        generate_header(out_dir);
        match env::var("CARGO_CFG_TARGET_OS").as_deref() {
            Ok("linux" | "freebsd" | "netbsd" | "openbsd" | "dragonfly") => set_soname(out_dir),
            // An Android package holds only libraries whose names end in `.so`.
            Ok("android") => println!("cargo::rustc-link-arg=-Wl,-soname,libsepset.so"),
            _ => {}
        }
    }

    fn generate_header(out_dir: &Path) {
        println!("cargo::rerun-if-changed=src/ffi");
        println!("cargo::rerun-if-changed=cbindgen.toml");
        let config = cbindgen::Config::from_file("cbindgen.toml").expect("cbindgen.toml is valid");
        match cbindgen::Builder::new().with_config(config).with_src("src/ffi/mod.rs").generate() {
            Ok(header) => drop(header.write_to_file(out_dir.join("sepset.h"))),
            // The compiler explains a syntax error better.
            Err(cbindgen::Error::ParseSyntaxError { .. }) => {}
            Err(error) => panic!("cannot generate the header: {error}"),
        }
    }

    fn set_soname(out_dir: &Path) {
        let source = fs::read_to_string("src/ffi/mod.rs").expect("the source is readable");
        let version =
            source.lines().find_map(|line| line.strip_prefix("pub const SEPSET_ABI_VERSION: u32 = "));
        let soname =
            format!("libsepset.so.{}", version.expect("the ABI has a version").trim_end_matches(';'));
        // `rustc-link-arg-cdylib` would also rename the shared libraries of crates that depend on this one.
        println!("cargo::rustc-link-arg=-Wl,-soname,{soname}");

        // A program linked in the target folder looks there for the soname, which cargo does not create.
        #[cfg(unix)]
        if let Some(profile_dir) = out_dir.ancestors().nth(3) {
            for folder in [profile_dir, &profile_dir.join("deps")] {
                // The link may be there already, and the library is usable without it.
                let _ = std::os::unix::fs::symlink("libsepset.so", folder.join(&soname));
            }
        }
        #[cfg(not(unix))]
        let _ = out_dir;
    }
}
