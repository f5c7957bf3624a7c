//! A process's descendants, as `/proc` shows them. Where there is no `/proc`, there are none.

use std::fs::{self, File};
use std::io::Read;
use std::time::Duration;

#[derive(Clone, Debug, PartialEq)]
pub struct Thread {
    pub process: u32,
    pub id: u32,
    pub state: u8,
    /// The CPU time of this thread's process and of the children that it has reaped, in ticks.
    ticks: u64,
    resident_pages: u64,
}

impl Thread {
    pub fn is_asleep(&self) -> bool {
        matches!(self.state, b'S' | b'Z' | b'X')
    }

    pub fn file(&self, name: &str) -> Option<String> {
        read(&format!("/proc/{}/task/{}/{name}", self.process, self.id))
    }
}

#[derive(Default)]
pub struct Usage {
    pub cpu: Duration,
    pub resident_bytes: u64,
    pub processes: usize,
}

/// These files report no size, so `read_to_string` would spend several calls on each.
pub fn read(path: &str) -> Option<String> {
    let mut file = File::open(path).ok()?;
    let mut start = [0; 1024];
    let length = file.read(&mut start).ok()?;
    let mut bytes = start[..length].to_vec();
    if length == start.len() {
        file.read_to_end(&mut bytes).ok()?;
    }
    Some(String::from_utf8_lossy(&bytes).into_owned())
}

fn children(process: u32, thread: u32) -> Vec<u32> {
    let list = read(&format!("/proc/{process}/task/{thread}/children")).unwrap_or_default();
    list.split_whitespace().filter_map(|id| id.parse().ok()).collect()
}

/// A thread and how many threads its process has.
fn stat(path: &str, process: u32, id: u32) -> Option<(Thread, u64)> {
    let text = read(path)?;
    // The name comes first and may hold anything. Field numbers are those of proc_pid_stat(5).
    let fields: Vec<_> = text.rsplit_once(") ")?.1.splitn(23, ' ').collect();
    let field = |number: usize| fields.get(number - 3)?.parse::<u64>().ok();
    let ticks = field(14)? + field(15)? + field(16)? + field(17)?;
    Some((
        Thread { process, id, state: *fields[0].as_bytes().first()?, ticks, resident_pages: field(24)? },
        field(20)?,
    ))
}

/// Every thread below `root`, parents first. The walk stops after `most` processes.
pub fn descendants(root: u32, most: usize) -> Vec<Thread> {
    let mut threads = Vec::new();
    let mut processes = children(root, root);
    let mut visited = 0;
    while let Some(&process) = processes.get(visited).filter(|_| visited < most) {
        visited += 1;
        let Some((leader, count)) = stat(&format!("/proc/{process}/stat"), process, process) else {
            continue;
        };
        let first = threads.len();
        threads.push(leader);
        if count > 1 {
            let entries = fs::read_dir(format!("/proc/{process}/task")).into_iter().flatten().flatten();
            let ids = entries
                .filter_map(|entry| entry.file_name().to_str()?.parse().ok())
                .filter(|&id| id != process);
            threads.extend(
                ids.filter_map(|id| Some(stat(&format!("/proc/{process}/task/{id}/stat"), process, id)?.0)),
            );
        }
        processes.extend(threads[first..].iter().flat_map(|thread| children(process, thread.id)));
    }
    threads
}

pub fn usage(threads: &[Thread]) -> Usage {
    let mut usage = Usage::default();
    for leader in threads.iter().filter(|thread| thread.id == thread.process) {
        usage.cpu += Duration::from_millis(leader.ticks * 1000 / rustix::param::clock_ticks_per_second());
        usage.resident_bytes += leader.resident_pages * rustix::param::page_size() as u64;
        usage.processes += 1;
    }
    usage
}
