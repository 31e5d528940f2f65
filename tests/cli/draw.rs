use crate::common::{read_text, repository, scratch, sepset, stderr, stdout};

const ASIA: &str = "networks/asia.bif";

#[test]
fn the_picture_in_the_readme_is_current() {
    let picture = stdout(&mut sepset(&["draw", ASIA, "smoke=yes", "xray=yes", "dysp=yes"]));
    assert!(picture == read_text(&repository("docs/asia.svg")), "draw docs/asia.svg again");
}

#[test]
fn the_extension_chooses_the_format() {
    let folder = scratch("draw");
    let draw = |name: &str| {
        let mut command = sepset(&["draw", ASIA, "--show", "moral", "-o"]);
        command.arg(folder.join(name));
        command
    };
    for (name, start) in [("moral.SVG", "<svg "), ("moral.dot", "graph {")] {
        stdout(&mut draw(name));
        assert!(read_text(&folder.join(name)).starts_with(start));
    }
    assert!(stderr(&mut draw("moral.png")).contains(".svg") && !folder.join("moral.png").exists());
    assert!(stderr(draw("moral.svg").arg("smoke=yes")).contains("findings"));
}
