//! The class report in Chromium, driven over its debugging pipe.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Stdio};

use serde_json::{Value, json};

use crate::patches;
use crate::support::*;

const FLAGS: &str = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update --disable-sync --disable-back-forward-cache --user-data-dir=profile --remote-debugging-pipe";
const HELPERS: &str = r#"
    const $ = (selector) => document.querySelector(selector);
    const shown = (selector) => [...document.querySelectorAll(selector)].filter((element) => element.checkVisibility());
    const names = () => shown('#students tbody th').map((cell) => cell.textContent).join();
    const sections = () => shown('.student h3').map((heading) => heading.firstChild.textContent.trim()).join();
    const type = (id, value) => { $(id).value = value; $(id).dispatchEvent(new Event('input')); };
    const settle = async () => { for (let i = 0; i < 6; i++) await new Promise(requestAnimationFrame); };
    const click = async (selector) => { $(selector).click(); await settle(); };
    const isOnTop = (selector) => {
        const box = $(selector).getBoundingClientRect();
        return $(selector).contains(document.elementFromPoint(box.left + 5, box.top + 5));
    };
"#;

struct Browser {
    chromium: Child,
    replies: BufReader<ChildStdout>,
    session: Value,
    sent: u64,
    folder: Folder,
}

impl Browser {
    /// Opens the report on four students, and on `others` more who have no program.
    fn on_report(others: usize) -> Browser {
        let long = format!("transcripts/{}.txt", "a-very-long-name-".repeat(6));
        let folder = Folder::with("class/Ann Lee/tower.py", patches::game("any-disk-on-any"))
            .and("class/Bo/notes.md", "")
            .and("class/Joann Lee/tower.py", GAME)
            .and("class/Élodie/tower.py", patches::game("any-disk-on-any"))
            .and(&long, HANDOUT)
            .and(
                "r.toml",
                format!("[[transcripts]]\npath = '{long}'\npoints = 1"),
            );
        for number in 0..others {
            folder.write(
                &format!("class/{}{number}/notes.md", ["A", "Ü"][number % 2]),
                "",
            );
        }
        folder
            .run("grade class --out out --rubric r.toml")
            .success();

        let script = format!(
            "exec chromium {FLAGS} $([ $(id -u) = 0 ] && echo --no-sandbox) 3<&0 4>&1 >/dev/null 2>&1"
        );
        let mut chromium = folder
            .start("sh")
            .args(["-c", &script])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let replies = BufReader::new(chromium.stdout.take().unwrap());
        let mut browser = Browser {
            chromium,
            replies,
            session: Value::Null,
            sent: 0,
            folder,
        };
        let target = browser.call("Target.createTarget", json!({"url": "about:blank"}));
        browser.session = browser.call(
            "Target.attachToTarget",
            json!({"targetId": target["targetId"], "flatten": true}),
        )["sessionId"]
            .take();
        browser.call("Page.enable", json!({}));
        browser.open("out/report.html");
        browser
    }

    fn send(&mut self, method: &str, params: Value) {
        self.sent += 1;
        let mut message = json!({"id": self.sent, "method": method, "params": params});
        if !self.session.is_null() {
            message["sessionId"] = self.session.clone();
        }
        write!(self.chromium.stdin.as_ref().unwrap(), "{message}\0").unwrap();
    }

    fn wait_for(&mut self, key: &str, value: Value) -> Value {
        loop {
            let mut bytes = Vec::new();
            self.replies.read_until(0, &mut bytes).unwrap();
            bytes.pop().expect("Chromium has ended");
            let message: Value = serde_json::from_slice(&bytes).unwrap();
            assert!(message["error"].is_null(), "{message}");
            if message[key] == value {
                return message;
            }
        }
    }

    fn call(&mut self, method: &str, params: Value) -> Value {
        self.send(method, params);
        self.wait_for("id", self.sent.into())["result"].take()
    }

    fn load(&mut self, method: &str, params: Value) {
        self.send(method, params);
        self.wait_for("method", "Page.loadEventFired".into());
    }

    fn open(&mut self, path: &str) {
        self.load(
            "Page.navigate",
            json!({"url": format!("file://{}", self.folder.path(path).display())}),
        );
    }

    #[track_caller]
    fn expect(&mut self, script: &str, expected: impl Into<Value>) {
        let expression = format!("(async () => {{ {HELPERS} {script} }})()");
        let reply = self.call(
            "Runtime.evaluate",
            json!({"expression": expression, "awaitPromise": true, "returnByValue": true}),
        );
        assert_eq!(
            reply["result"]["value"],
            expected.into(),
            "{script}: {reply}"
        );
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        // Chromium ends when its pipe closes.
        drop(self.chromium.stdin.take());
        let _ = self.chromium.wait();
    }
}

#[test]
#[ignore = "needs Chromium on the path"]
fn it_sorts_filters_and_comes_back_as_it_was() {
    let mut page = Browser::on_report(0);
    let sort =
        "await click('thead th:nth-child(6) button'); return [names(), sections() === names()];";
    page.expect(sort, json!(["Ann Lee,Élodie,Joann Lee,Bo", true]));
    page.expect(sort, json!(["Joann Lee,Ann Lee,Élodie,Bo", true]));
    page.expect(
        "await click('#mistakes a'); return sections();",
        "Ann Lee,Élodie",
    );
    page.expect("type('#name', 'elodie'); return names();", "Élodie");

    page.open("out/feedback/Bo.txt");
    page.load("Runtime.evaluate", json!({"expression": "history.back()"}));
    page.expect(
        "await settle(); return [$('#name').value, $('#show').value, names(), sections()];",
        json!(["elodie", "mistake-0", "Élodie", "Élodie"]),
    );
    page.expect(
        "await click('#attention a'); return [$('#name').value, isOnTop('#s1 h3')];",
        json!(["", true]),
    );
}

#[test]
#[ignore = "needs Chromium on the path"]
fn names_stay_in_view_on_a_wide_screen_and_a_narrow_one() {
    let mut page = Browser::on_report(80);
    for width in [1200, 390] {
        page.call(
            "Emulation.setDeviceMetricsOverride",
            json!({"width": width, "height": 700, "deviceScaleFactor": 1, "mobile": false}),
        );
        page.expect("await click('#r40 .failed ~ .failed a'); return isOnTop('#s40 h3') && isOnTop(location.hash);", true);
        page.expect("await click('#s40 h3 a'); return isOnTop('#r40 th');", true);
        page.expect(
            "$('.scroller').scrollIntoView(); $('.scroller').scrollLeft = 999; await settle();
             return [isOnTop('#r40 th'), isOnTop('thead th:last-child'), document.documentElement.scrollWidth <= innerWidth];",
            json!([true, true, true]),
        );
    }
}

#[test]
#[ignore = "needs Chromium on the path"]
fn it_follows_dark_mode_and_prints_one_student_alone() {
    let mut page = Browser::on_report(0);
    let dark = json!([{"name": "prefers-color-scheme", "value": "dark"}]);
    let paper = "return getComputedStyle(document.body).backgroundColor;";
    page.call("Emulation.setEmulatedMedia", json!({"features": dark}));
    page.expect(paper, "rgb(20, 24, 31)");

    page.call(
        "Emulation.setEmulatedMedia",
        json!({"media": "print", "features": dark}),
    );
    page.expect(paper, "rgb(255, 255, 255)");
    page.expect(
        "window.print = () => {}; await click('#s0 .print');
         return [sections(), shown('table, #attention').length, shown('svg path[stroke]').length > 0, shown('.listing mark').length > 0];",
        json!(["Ann Lee", 0, true, true]),
    );
    page.expect(
        "dispatchEvent(new Event('afterprint')); return sections();",
        "Ann Lee,Bo,Joann Lee,Élodie",
    );
}
