//! The names that Canvas and Moodle give to what they pack into a download.

use crate::text::regex;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Platform {
    Canvas,
    Moodle,
}

/// What the name of a file or folder at the top of a download says.
#[derive(Clone, Debug, PartialEq)]
pub struct Label {
    pub platform: Platform,
    pub name: String,
    /// Canvas's user id, or Moodle's participant or group id.
    pub id: String,
    pub is_late: bool,
    pub attachment: Option<u64>,
    /// All that stands before the student's own name for the file.
    pub prefix: String,
    pub file: String,
}

impl Label {
    /// A group's name may end in a number and a file's may start with one, so a Canvas name can be read in several ways.
    /// One download's attachment ids lie close together, so the reading nearest to `usual_attachment` wins, or else the last.
    pub fn read(text: &str, usual_attachment: Option<u64>) -> Option<Label> {
        let distance = |label: &Label| Some(label.attachment?.abs_diff(usual_attachment?));
        readings(text).into_iter().rev().min_by_key(distance)
    }

    /// The middle attachment id among the names that have only one reading.
    pub fn usual_attachment<'a>(names: impl Iterator<Item = &'a str>) -> Option<u64> {
        let plain = names.map(readings).filter(|labels| labels.len() == 1);
        let mut ids: Vec<_> = plain.filter_map(|labels| labels[0].attachment).collect();
        ids.sort_unstable();
        ids.get(ids.len() / 2).copied()
    }

    pub fn is_anonymous(&self) -> bool {
        self.platform == Platform::Canvas
            && self.prefix.trim_start_matches("LATE_").starts_with("anon_")
    }
}

fn readings(text: &str) -> Vec<Label> {
    let moodle = regex!(r"(?s)^(?<name>.+?)_(?<id>\d+)_assignsubmission_[a-z]+_?(?<file>.*)$");
    let anonymous = regex!(
        r"(?s)^(?<late>LATE_)?(?<name>anon)_(?<id>[0-9A-Za-z]+)_(?:(?<attachment>\d+)_)?(?<file>.+)$"
    );
    let late = regex!(
        r"(?s)^(?<name>.*?)(?<late>_LATE)_(?<id>\d+)_(?:(?<attachment>\d+)_(?<file>.+)|(?:text|link)\.html)$"
    );
    let without_file = regex!(r"(?s)^(?<name>.*?)_(?<id>\d+)_(?:text|link)\.html$");
    let canvas = regex!(r"(?s)^(?<name>.*?)_(?<id>\d+)_(?<attachment>\d+)_(?<file>.+)$");
    if let Some(parts) = moodle.captures(text) {
        return vec![label(Platform::Moodle, &parts)];
    }
    if let Some(parts) = [anonymous, late, without_file]
        .into_iter()
        .find_map(|pattern| pattern.captures(text))
    {
        return vec![label(Platform::Canvas, &parts)];
    }

    let mut labels: Vec<_> = canvas
        .captures(text)
        .map(|parts| label(Platform::Canvas, &parts))
        .into_iter()
        .collect();
    while let Some(next) = labels.last().and_then(shifted) {
        labels.push(next);
    }
    labels
}

fn label(platform: Platform, parts: &regex_lite::Captures) -> Label {
    let part = |name| parts.name(name).map_or("", |part| part.as_str());
    let is_nameless = ["", "anon", "Participant"].contains(&part("name"));
    Label {
        platform,
        name: if is_nameless {
            format!("{} {}", part("name"), part("id")).trim().into()
        } else {
            part("name").into()
        },
        id: part("id").into(),
        is_late: !part("late").is_empty(),
        attachment: part("attachment").parse().ok(),
        prefix: parts[0][..parts[0].len() - part("file").len()].into(),
        file: part("file").into(),
    }
}

/// The reading in which the id is the end of a group's name.
fn shifted(label: &Label) -> Option<Label> {
    let (number, file) = label
        .file
        .split_once('_')
        .filter(|(_, file)| !file.is_empty())?;
    Some(Label {
        name: format!("{}_{}", label.name, label.id),
        id: label.attachment?.to_string(),
        attachment: Some(number.parse().ok()?),
        prefix: format!("{}{number}_", label.prefix),
        file: file.into(),
        ..label.clone()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_gives_the_student_the_id_the_lateness_and_the_file() {
        for (given, expected) in [
            ("doejane_12_345_lab5.py", "doejane|12|false|lab5.py"),
            (
                "doejane_LATE_12_345_lab_5_1_lab5-1.py",
                "doejane|12|true|lab_5_1_lab5-1.py",
            ),
            ("doejane_12_345_5_lab.py", "doejane|12|false|5_lab.py"),
            ("group_2_13_502_lab.py", "group_2|13|false|lab.py"),
            ("group_2_LATE_13_502_lab.py", "group_2|13|true|lab.py"),
            ("doejane_12_text.html", "doejane|12|false|"),
            (
                "LATE_anon_a1B2c_345_lab5.py",
                "anon a1B2c|a1B2c|true|lab5.py",
            ),
            ("Jane Doe_7_assignsubmission_file", "Jane Doe|7|false|"),
            ("Jane Doe_7_assignsubmission_file_", "Jane Doe|7|false|"),
            (
                "Participant_7_assignsubmission_file_lab5.py",
                "Participant 7|7|false|lab5.py",
            ),
        ] {
            let Label {
                name,
                id,
                is_late,
                file,
                ..
            } = Label::read(given, Some(400)).unwrap();
            assert_eq!(format!("{name}|{id}|{is_late}|{file}"), expected);
        }
        assert_eq!(Label::read("group_2_13_502_lab.py", None).unwrap().id, "13");
        assert_eq!(Label::read("student_07", None), None);
    }

    proptest::proptest! {
        #![proptest_config(crate::text::seeded(500))]

        #[test]
        fn a_label_loses_nothing_of_its_name(name in "(_|_|12|99999999999999999999|LATE|anon|é|text.html|_assignsubmission_file){0,12}") {
            if let Some(label) = Label::read(&name, Some(12)) {
                assert_eq!(label.prefix + &label.file, name);
            }
        }
    }
}
