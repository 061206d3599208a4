//! What happens to a request before and after the API sees it.

use std::io::{Read, Write};
use std::net::TcpStream;

use mock_server::ACCESS_TOKEN;

use super::*;
use crate::wire::{send, signed_in};

/// Sends exactly these lines, since a client library would add headers and undo compression.
fn exchange(demo: &Project, request_line: &str, headers: &str) -> String {
    let mut stream = TcpStream::connect(demo.url().trim_start_matches("http://")).unwrap();
    let usual = format!("Host: mock\r\nConnection: close\r\nAuthorization: Bearer {ACCESS_TOKEN}");
    write!(stream, "{request_line} HTTP/1.1\r\n{usual}\r\n{headers}\r\n").unwrap();
    let mut answer = Vec::new();
    stream.read_to_end(&mut answer).unwrap();
    String::from_utf8_lossy(&answer).into_owned()
}

#[test]
fn a_post_needs_a_length() {
    let demo = project(&[]);
    demo.add_vm("vm", &[]);
    let stop = format!("POST /compute/v1/{}", path("instances/vm/stop"));
    assert!(exchange(&demo, &stop, "").starts_with("HTTP/1.1 411"));
    assert!(exchange(&demo, &stop, "Content-Length: 0\r\n").starts_with("HTTP/1.1 200"));
    let log: Vec<_> = demo.requests().iter().map(|request| (request.status, request.is_write())).collect();
    assert_eq!(log, [(411, true), (200, true)]);
}

#[test]
fn gzip_must_be_in_the_user_agent_too() {
    let demo = project(&[]);
    for (agent, compressed) in [("tool", false), ("tool (gzip)", true)] {
        let answer = exchange(
            &demo,
            "GET /compute/v1/projects/demo",
            &format!("Accept-Encoding: gzip\r\nUser-Agent: {agent}\r\n"),
        );
        assert_eq!(answer.contains("content-encoding: gzip"), compressed);
    }
}

#[test]
fn as_a_proxy_it_refuses_and_logs() {
    let demo = project(&[]);
    assert!(exchange(&demo, "CONNECT localhost:443", "").starts_with("HTTP/1.1 403"));
    assert_eq!(demo.requests()[0].path, "localhost:443");
}

#[test]
fn an_escaped_slash_addresses_no_other_object() {
    let demo = project(&[]);
    demo.add_vm("vm", &[]);
    assert_eq!(demo.status("zones/us-central1-a%2Finstances%2Fvm"), 400);
}

#[test]
fn a_batch_answers_each_of_its_requests() {
    let demo = project(&[]);
    demo.add_disks(&["data"]);
    let part = |id, disk| format!("--edge\nContent-ID: <{id}>\n\nDELETE /compute/v1/{} HTTP/1.1\n\n\n", path(disk));
    let batch = || {
        signed_in(&demo, "POST", "/batch/compute/v1").body(part(1, "disks/data") + &part(2, "disks/none") + "--edge--")
    };
    assert_eq!(send(batch()).0, 400);

    let answer = batch().header("content-type", "multipart/mixed; boundary=edge").send().unwrap().text().unwrap();
    let heads: Vec<_> =
        answer.lines().filter(|line| line.starts_with("HTTP") || line.starts_with("Content-ID")).collect();
    assert_eq!(
        heads,
        ["Content-ID: <response-1>", "HTTP/1.1 200 OK", "Content-ID: <response-2>", "HTTP/1.1 404 Not Found"]
    );
    assert_eq!(demo.objects(), [""; 0]);
}
