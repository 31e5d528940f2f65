//! What each release wrote must always open.

use sepset::{FileFormat, Network};

use crate::{
    common::{assert_close, files, read_text, shared},
    engine_for, marginal, rows,
};

#[test]
#[cfg_attr(not(shared_data), ignore = "needs SEPSET_SHARED")]
fn every_file_opens_whole() {
    for release in files(&shared("released"), "") {
        let model = Network::load(release.join("model.bif")).unwrap();
        let priors: Vec<f64> =
            rows(&release.join("priors.tsv"), true).iter().map(|row| row[2].parse().unwrap()).collect();
        for path in files(&release, "") {
            let name = path.display().to_string();
            match path.extension().unwrap().to_str().unwrap() {
                // The priors are read above, and the Python package's tests open the pickles.
                "tsv" | "pickle" => {}
                #[cfg(feature = "learn")]
                "csv" => {
                    let data = sepset::learn::Data::load(&path, &Default::default()).expect(&name);
                    assert_eq!(data.row_count(), read_text(&path).lines().count() - 1, "{name}");
                    assert_eq!((data.column_count(), data.missing_count()), (model.variable_count(), 0));
                }
                #[cfg(not(feature = "learn"))]
                "csv" => assert!(!read_text(&path).is_empty()),
                extension => {
                    let network = Network::load(&path).expect(&name);
                    let has_names = FileFormat::from_extension(extension) != Some(FileFormat::Uai);
                    assert!(
                        network.factors().eq(model.factors()) && (!has_names || network == model),
                        "{name}"
                    );
                    let mut engine = engine_for(&network);
                    let found = (0..network.variable_count()).flat_map(|v| marginal(&mut engine, v).unwrap());
                    assert_close(&found.collect::<Vec<_>>(), &priors, 1e-12, &name);
                }
            }
        }
    }
}
