//! The web's globals give the same answers in the sandbox as on Node.

use serde_json::json;

use super::ENGINES;
use crate::support::Project;

/// An expression, and its value as JSON.
const CASES: [(&str, &str); 14] = [
    (
        "new URL('../a b?q=é#x', 'https://EXAMPLE.test:443/v1/x/').href",
        r#""https://example.test/v1/a%20b?q=%C3%A9#x""#,
    ),
    (
        "((u) => (u.port = '81', u.searchParams.set('p', '+1 2'), [u.host, u.search, u.origin]))(new URL('http://a.test?p=0&z=1&p=9'))",
        r#"["a.test:81","?p=%2B1+2&z=1","http://a.test:81"]"#,
    ),
    (
        "((u) => ((p) => (u.search = 'b=2', [...p]))(u.searchParams))(new URL('http://a.test?a=1'))",
        r#"[["b","2"]]"#,
    ),
    (
        "[URL.canParse('nowhere'), JSON.stringify(new URL('http://a.test'))]",
        r#"[false,"\"http://a.test/\""]"#,
    ),
    (
        "(async () => new URL('nowhere'))().catch((error) => error.name)",
        r#""TypeError""#,
    ),
    (
        "((p) => (p.append('a', 3), p.delete('c'), p.sort(), [`${p}`, p.getAll('a'), p.has('b'), p.size]))(new URLSearchParams({ b: 1, a: 'x y', c: 0 }))",
        r#"["a=x+y&a=3&b=1",["x y","3"],true,3]"#,
    ),
    (
        "[...new TextEncoder().encode('é€')]",
        "[195,169,226,130,172]",
    ),
    (
        "((d) => d.decode(Uint8Array.of(195), { stream: true }) + d.decode(Uint8Array.of(169)))(new TextDecoder())",
        r#""é""#,
    ),
    (
        "(async () => new TextDecoder('utf-8', { fatal: true }).decode(Uint8Array.of(255)))().catch((error) => error.name)",
        r#""TypeError""#,
    ),
    (
        "[atob(btoa('a:b')), structuredClone({ on: new Date(0) }).on.getTime()]",
        r#"["a:b",0]"#,
    ),
    (
        "((h) => (h.append('B', '2'), [...h]))(new Headers([['b', '1'], ['A', ' x ']]))",
        r#"[["a","x"],["b","1, 2"]]"#,
    ),
    (
        "(async (r) => [r.ok, r.headers.get('Content-Type'), await r.clone().text(), await r.json(), r.bodyUsed])(Response.json({ a: 1 }, { status: 404 }))",
        r#"[false,"application/json","{\"a\":1}",{"a":1},true]"#,
    ),
    (
        "(async (r) => [r.method, r.url, await r.text()])(new Request('http://a.test', { method: 'post', body: new URLSearchParams({ a: 1 }) }))",
        r#"["POST","http://a.test/","a=1"]"#,
    ),
    (
        "((c) => (c.abort(), [c.signal.aborted, c.signal.reason.name]))(new AbortController())",
        r#"[true,"AbortError"]"#,
    ),
];

fn all_hold(flags: &[&str]) {
    let mut members = String::new();
    let mut steps = Vec::new();
    for (index, (expression, _)) in CASES.iter().enumerate() {
        members += &format!(
            "/** A case. */ @tool({{}}) async case{index}() {{ return JSON.stringify(await ({expression})); }}\n"
        );
        steps.push(json!({"tool": format!("case{index}")}));
    }
    let results = Project::tsx(&members)
        .play_with(steps.into(), flags)
        .results();
    assert_eq!(results, CASES.map(|(_, expected)| expected));
}

#[test]
fn in_the_sandbox() {
    all_hold(ENGINES[0]);
}

#[test]
#[ignore = "needs Node"]
fn on_node() {
    all_hold(ENGINES[1]);
}
