//! `hanoi verify --program` and `hanoi record`: verdicts, limits and confinement.

use std::fs;
use std::process::Stdio;

use assert_cmd::assert::Assert;
use predicates::prelude::*;
use predicates::str::contains;

use crate::patches;
use crate::support::*;

fn replay(transcript: &str, source: &str, args: &str) -> Assert {
    Folder::with("t.txt", transcript)
        .and("lab/tower.py", source)
        .run(&format!("verify t.txt --program lab/tower.py {args}"))
}

#[track_caller]
fn verdict(source: &str, args: &str, cause: &str) {
    let report = replay(HANDOUT, source, args)
        .code(1)
        .stdout(contains(cause))
        .text();
    assert!(report.len() < 3_000, "{report}");
}

/// Replays a session of some other program.
fn other(session: &str, source: &str) -> Assert {
    Folder::with("t.txt", format!("$ python3 p.py\n{session}"))
        .and("p.py", source)
        .run("verify t.txt --program p.py")
}

fn is_running(marker: &str) -> bool {
    let commands = fs::read_dir("/proc")
        .unwrap()
        .filter_map(|entry| fs::read(entry.ok()?.path().join("cmdline")).ok());
    commands
        .into_iter()
        .any(|command| String::from_utf8_lossy(&command).contains(marker))
}

pub fn is_confined() -> bool {
    *LANDLOCK >= 1
}

#[test]
fn our_own_binary_passes_as_a_program() {
    let folder = Folder::with("t.txt", HANDOUT).and("tower", "#!/bin/sh\nhanoi play\n");
    folder
        .run(&format!(
            "verify t.txt --exact --program '{BINARY}' --run '{{}} play'"
        ))
        .success();
    folder.run("verify t.txt --exact --program tower").success();
}

#[test]
#[ignore = "needs node, java and cc"]
fn games_in_other_languages_pass() {
    let folder = Folder::with("t.txt", HANDOUT);
    folder
        .shell(&format!(
            "cp '{}'/[Tt]ower.* . && cc -o tower tower.c",
            project("tests/programs").display()
        ))
        .success();
    for program in ["tower.js", "Tower.java", "tower"] {
        folder
            .run(&format!("verify t.txt --exact --program {program}"))
            .success();
        folder
            .run(&format!("check {program}"))
            .success()
            .stdout(contains("Score: 75/75"));
    }
}

#[test]
fn runs_that_do_not_apply_are_skipped_and_counted() {
    let folder = Folder::with("tower.py", GAME).and("lab2.py", SOLVER);
    folder.run("init").success();
    folder
        .run("verify --program tower.py")
        .success()
        .stdout(contains("11 passed, 0 failed, 8 skipped"));
    folder
        .run("verify --program lab2.py")
        .success()
        .stdout(contains("6 passed, 0 failed, 13 skipped"));
    folder
        .run("verify transcripts/vertical.txt --program tower.py")
        .code(2)
        .stderr(contains("every run was skipped"));
    assert_eq!(
        folder.run("verify --program tower.py --jobs 1").text(),
        folder.run("verify --program tower.py --jobs 7").text()
    );
}

#[test]
fn set_up_faults_exit_with_2() {
    replay(HANDOUT, GAME, "--run 'pyhton3 {}'")
        .code(2)
        .stderr(contains("pyhton3"));
    replay(HANDOUT, GAME, "--timeout 0").code(2);
    let folder = Folder::with("t.txt", HANDOUT)
        .and("tower.rb", "puts 1")
        .and("tower", "#!/no/such/shell\n");
    for (program, cause) in [
        ("absent.py", "absent.py"),
        ("tower.rb", "--run"),
        ("tower", "#! line"),
    ] {
        folder
            .run(&format!("verify t.txt --program {program}"))
            .code(2)
            .stderr(contains(cause));
    }
}

#[test]
fn each_way_of_going_wrong_has_its_verdict() {
    verdict(
        &patches::game("wrong-prompt"),
        "",
        "the prompt should be \"Move disk to tower? \", not \"To: \"",
    );
    verdict(&GAME.replace("tower? ", "tower?"), "", "FAIL");
    verdict(
        &edit(GAME, "input(prompt)", "input()"),
        "",
        "read before it prompted",
    );
    verdict(
        &edit(GAME, "        print()\n", "        exit()\n"),
        "",
        "ended early",
    );
    verdict(
        &format!("{GAME}input('Again? ')"),
        "",
        "asked for more input than the transcript holds, with the prompt \"Again? \"",
    );
    verdict(
        &format!("{GAME}while True: pass"),
        "--timeout 0.5",
        "timed out after 0.5 s of CPU",
    );
    verdict(
        "import threading; threading.Event().wait(60)",
        "--timeout 0.2",
        "neither printed, asked nor ended for 1 s",
    );
    verdict(
        &format!("{GAME}import os; os.abort()"),
        "",
        "killed by signal 6",
    );
    verdict("def f(:", "", "crashed: SyntaxError");
    verdict(
        "import os; os.write(1, b'\\nA: \\xff\\n')",
        "",
        "not UTF-8: \"A: \\xff\"",
    );
    verdict("while True: print('again' * 9)", "--timeout 20", "flooded");
    verdict("print('\\n' * 60_000)", "", "flooded");
    verdict(
        "while True: print(end='again' * 9)",
        "--timeout 20",
        "flooded",
    );
    replay(
        &session("D\nquit\n"),
        &patches::game("junk-crashes").replace("exit()", "exit()\n    raise KeyError(answer)"),
        "",
    )
    .code(1)
    .stdout(
        contains("crashed: KeyError: 'D'")
            .and(contains("input: \"D\""))
            .and(contains("File \"tower.py\"")),
    );
    replay(
        &session("quit\n"),
        &edit(GAME, "exit()", "print_towers([3, 2, 1], [], []); exit()"),
        "",
    )
    .code(1);
    replay(
        &session("quit\n"),
        &edit(GAME, "exit()", "print('Bye'); exit(3)"),
        "",
    )
    .success();
    replay(
        &session("D\n"),
        &edit(GAME, "exit()", "exit()\n        prompt = 'Again: '"),
        "",
    )
    .code(1);
    let usage_then_signal = "import os; print('usage', flush=True); os.kill(os.getpid(), 11)";
    Folder::with("t.txt", "$ python3 hanoi.py\nusage\n")
        .and("hanoi.py", usage_then_signal)
        .run("verify t.txt --program hanoi.py")
        .code(1)
        .stdout(contains("SIGSEGV"));
}

#[test]
fn a_prompt_may_differ_only_in_colour_and_trailing_spaces() {
    let asking = |prompt| edit(GAME, "input(prompt)", &format!("input({prompt})"));
    for prompt in ["'1. ' + prompt", "prompt + '> '"] {
        verdict(&asking(prompt), "", "FAIL");
        replay(HANDOUT, &asking(prompt), "--exact").code(1);
    }
    for prompt in [r"'\x1b[1m' + prompt + '\x1b[0m'", "prompt + ' '"] {
        replay(HANDOUT, &asking(prompt), "").success();
        replay(HANDOUT, &asking(prompt), "--exact").code(1);
    }
    let trimmed = Folder::with("t.txt", "$ python3 p.py\nName:\n").and("p.py", "input('Name: ')");
    trimmed.run("verify t.txt --program p.py").success();
    trimmed.run("verify t.txt --program p.py --exact").code(1);
    other("Age:\n", "input('Name: ')").code(1);
}

#[test]
fn only_a_value_error_on_a_bad_n_is_no_crash() {
    let solve = |transcript: &str, error: &str| {
        Folder::with("t.txt", transcript)
            .and("hanoi.py", format!("raise {error}('no')"))
            .run("verify t.txt --program hanoi.py")
    };
    let bad_n = "$ python3 hanoi.py 0\nn must be positive\n";
    solve(bad_n, "ValueError").success();
    solve(bad_n, "TypeError")
        .code(1)
        .stdout(contains("crashed: TypeError"));
    solve("$ python3 hanoi.py\nusage\n", "ValueError")
        .code(1)
        .stdout(contains("crashed: ValueError"));
}

#[test]
#[ignore = "slow: it fills a gigabyte of memory"]
fn limits_hold_from_both_sides() {
    let memory = |mib| {
        format!(
            "import threading; block = b'x' * ({mib} << 20); threading.Event().wait(0.3); print('ok')"
        )
    };
    other("ok\n", &memory(400)).success();
    other("ok\n", &memory(600))
        .code(1)
        .stdout(contains("512 MiB"));
    let processes = |children| {
        format!(
            "import os, threading\nfor _ in range({children}):\n    if not os.fork(): threading.Event().wait(30); os._exit(0)\nthreading.Event().wait(0.3); print('ok')"
        )
    };
    other("ok\n", &processes(63)).success();
    other("ok\n", &processes(64))
        .code(1)
        .stdout(contains("64 processes"));
    let file = |bytes| format!("with open('f', 'wb') as f: f.write(bytes({bytes}))\nprint('ok')");
    other("ok\n", &file(16 << 20)).success();
    other("ok\n", &file((16 << 20) + 1))
        .code(1)
        .stdout(contains("16 MiB"));
    let spaces = |count| format!("print('ok' + ' ' * {count})");
    other("ok\n", &spaces(1 << 20)).success();
    other("ok\n", &spaces((1 << 20) + 1))
        .code(1)
        .stdout(contains("1 MiB"));
    let typed = |length| format!("? {}\n{length}\n", "x".repeat(length));
    other(&typed(4000), "print(len(input('? ')))").success();
    other(&typed(4001), "print(len(input('? ')))")
        .code(2)
        .stderr(contains("4,000 bytes"));
}

#[test]
#[ignore = "slow: it replays a megabyte of boards"]
fn expected_output_is_no_flood() {
    let long = format!("$ python3 hanoi.py 15 -v\n{}", hanoi("solve 15 -v").text());
    assert!(long.len() > 1 << 20);
    Folder::with("t.txt", long)
        .and("lab/hanoi.py", SOLVER)
        .run("verify t.txt --program lab/hanoi.py --timeout 30")
        .success();
}

#[test]
fn any_console_program_can_be_replayed() {
    other(
        "# Menu\nName?\nAnn\nHi Ann\nEnter: \n$ \n",
        "print('# Menu\\nName?'); print('Hi', input()); input('Enter: ')",
    )
    .success();
    other(
        "é\n",
        "import os, threading\nfor b in 'é\\n'.encode(): os.write(1, bytes([b])); threading.Event().wait(0.02)",
    )
    .success();
    other("? a\x03\x04\x15\x7fb\n6\n", "print(len(input('? ')))").success();
    other(
        "Wait...done\n? x\n",
        "import threading; print(end='Wait...', flush=True); threading.Event().wait(0.3); print('done'); input('? ')",
    )
    .success();
    other("Hi\n", "print('Ho')").code(1);
    Folder::with("t.txt", "Name? Ann\nAnn\n")
        .and("p.py", "print(input('Name? '))")
        .run("verify t.txt --program p.py")
        .success();
}

#[test]
fn every_way_of_waiting_is_known_exactly() {
    for wait in [
        "select.select([0], [], [])",
        "p = select.poll(); p.register(0, select.POLLIN); p.poll()",
        "p = select.epoll(); p.register(0, select.EPOLLIN); p.poll()",
    ] {
        let source = format!(
            "import select, threading\nthreading.Thread(target=threading.Event().wait, daemon=True).start()\nprint('Name?')\n{wait}\nprint(input())"
        );
        other("Name?\nAnn\nAnn\n", &source)
            .success()
            .stdout(contains("approximate").not());
    }
}

#[test]
fn an_inferred_wait_is_called_approximate() {
    let folder = Folder::with("t.txt", HANDOUT).and("tower", "#!/bin/sh\nhanoi play\n");
    folder
        .command("verify t.txt --program tower")
        .env("HANOI_WAIT", "quiet")
        .assert()
        .success()
        .stdout(contains("approximate"));
    other(
        "? x\n",
        "import os\nif not os.fork():\n    while True: pass\nprint(end='? ', flush=True); os.read(0, 9)",
    )
    .success()
    .stdout(contains("approximate"));
}

#[test]
fn a_run_gets_a_copy_of_its_files_and_a_small_environment() {
    let source = "import os, helpers.words\nprint(open('data.csv').read(), os.path.exists('t.txt'), os.getenv('SECRET'))\nopen('data.csv', 'w')";
    let folder = Folder::with("p.py", source)
        .and("helpers/words.py", "")
        .and("data.csv", "1")
        .and("t.txt", "$ python3 p.py\n1 False None\n");
    folder
        .command("verify t.txt --program p.py")
        .env("SECRET", "x")
        .assert()
        .success();
    assert_eq!(folder.read("data.csv"), "1");
}

#[test]
fn writes_and_tcp_are_refused_or_the_grader_is_warned() {
    let (outside, server) = (
        Folder::new(),
        std::net::TcpListener::bind("127.0.0.1:0").unwrap(),
    );
    let write = format!("open({:?}, 'w')", outside.path("escaped"));
    let port = server.local_addr().unwrap().port();
    let connect = format!("__import__('socket').create_connection(('127.0.0.1', {port}))");
    for (attempt, needed_version) in [(write, 1), (connect, 4)] {
        let run = other("ok\n", &format!("{attempt}; print('ok')"));
        if *LANDLOCK >= needed_version {
            run.code(1).stdout(contains("PermissionError"));
        } else {
            run.success().stderr(contains("so programs can"));
        }
    }
}

#[test]
fn udp_is_refused_where_the_kernel_can() {
    let server = std::net::UdpSocket::bind("127.0.0.1:0").unwrap();
    let port = server.local_addr().unwrap().port();
    let source = format!(
        "import socket; socket.socket(type=socket.SOCK_DGRAM).sendto(b'', ('127.0.0.1', {port})); print('ok')"
    );
    other("ok\n", &source).code(i32::from(*LANDLOCK >= 10));
}

#[test]
fn nothing_outlives_its_run() {
    let marker = format!("47.{}", std::process::id());
    let source = format!(
        "import subprocess; subprocess.Popen(['sleep', '{marker}'], start_new_session=True)\n"
    );
    other("ok\n", &format!("{source}print('ok')")).success();
    assert!(!is_running(&marker));

    let folder = Folder::with("p.py", format!("{source}input('?')")).and("tmp/keep", "");
    let mut command = folder.start(BINARY);
    command
        .args(["record", "t.txt", "--program", "p.py"])
        .env("TMPDIR", folder.path("tmp"));
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(fs::File::create(folder.path("screen")).unwrap())
        .spawn()
        .unwrap();
    wait_until(|| !folder.bytes("screen").is_empty());
    assert!(is_running(&marker));
    child.kill().unwrap();
    child.wait().unwrap();
    wait_until(|| !is_running(&marker) && fs::read_dir(folder.path("tmp")).unwrap().count() == 1);
}

#[test]
fn record_saves_a_transcript_that_verifies() {
    let folder = Folder::with("tower.py", GAME)
        .and("echo.py", "import sys; print(sys.argv[1:], input('? '))");
    folder
        .pipe("record game.txt --program tower.py", WINNING_ANSWERS)
        .success();
    assert_eq!(folder.read("game.txt"), HANDOUT);
    folder
        .pipe("record t/engine.txt -- --start '1//3 2'", "A C\n")
        .success();
    folder.pipe("record t/unfinished.txt", "A\n").success();
    folder.run("record t/solver.txt -- solve 3 -v").success();
    folder
        .run("verify t --exact")
        .success()
        .stdout(contains("3 passed"));
    folder
        .pipe("record echo.txt --program echo.py -- \"it's\" 'a b'", "x\n")
        .success();
    folder.run("verify echo.txt --program echo.py").success();
}

#[test]
fn record_overwrites_nothing_and_owns_up() {
    let folder = Folder::with("t.txt", "mine").and("crash.py", "1 / 0");
    folder.run("record t.txt").code(2);
    assert_eq!(folder.read("t.txt"), "mine");
    folder
        .run("record crash.txt --program crash.py")
        .code(1)
        .stderr(contains("ZeroDivisionError"));
    folder
        .run("record huge.txt -- solve 64 -v")
        .code(2)
        .stderr(contains("256 MiB"));
}
