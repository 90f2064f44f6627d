//! `live` and `record`, against a server on loopback whose certificate a private authority signed.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::Command;
use std::sync::Arc;

use rustix::process::Signal;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::{ServerConfig, ServerConnection, StreamOwned};

use crate::record::upstream::{Recorder, record};
use crate::support::{Project, Ran};

const STREAM: &str =
    r#"data: {"choices":[{"delta":{"content":"In private."},"finish_reason":"stop"}]}"#;

/// Makes `trusted/authority.pem` in the folder, and a certificate for these names that it signed.
pub fn certified(folder: &Project, names: &str) -> Arc<ServerConfig> {
    std::fs::create_dir(folder.path("trusted")).unwrap();
    let new_key = "req -newkey rsa:2048 -nodes";
    folder.write(
        "extensions",
        format!("subjectAltName = {names}\nauthorityKeyIdentifier = keyid"),
    );
    for line in [
        &format!(
            "{new_key} -x509 -subj /CN=authority -addext keyUsage=keyCertSign -keyout authority.key -out trusted/authority.pem"
        ),
        &format!("{new_key} -subj /CN=server -keyout server.key -out server.csr"),
        "x509 -req -sha256 -in server.csr -CA trusted/authority.pem -CAkey authority.key -set_serial 1 -extfile extensions -out server.pem",
    ] {
        let mut openssl = Command::new("openssl");
        Ran::from(
            openssl
                .args(line.split(' '))
                .current_dir(folder.path("."))
                .output()
                .unwrap(),
        )
        .exits(0);
    }
    let chain = vec![CertificateDer::from_pem_file(folder.path("server.pem")).unwrap()];
    let key = PrivateKeyDer::from_pem_file(folder.path("server.key")).unwrap();
    #[expect(deprecated, reason = "it is the provider that cutline is built with")]
    let crypto = Arc::new(rustls::crypto::ring::default_provider());
    Arc::new(
        ServerConfig::builder_with_provider(crypto)
            .with_safe_default_protocol_versions()
            .unwrap()
            .with_no_client_auth()
            .with_single_cert(chain, key)
            .unwrap(),
    )
}

fn serve(folder: &Project) -> String {
    let config = certified(folder, "IP:127.0.0.1");
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("https://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for socket in listener.incoming().flatten() {
            let connection = ServerConnection::new(config.clone()).unwrap();
            // A client that refuses the certificate ends the connection with an error.
            let _ = answer(StreamOwned::new(connection, socket));
        }
    });
    url
}

/// Gives its body.
pub fn read_request(stream: impl Read) -> std::io::Result<Vec<u8>> {
    let mut stream = BufReader::new(stream);
    let (mut line, mut length) = (String::new(), 0);
    while stream.read_line(&mut line)? > "\r\n".len() {
        if let Some(value) = line.to_lowercase().strip_prefix("content-length:") {
            length = value.trim().parse().unwrap();
        }
        line.clear();
    }
    let mut body = vec![0; length];
    stream.read_exact(&mut body).map(|()| body)
}

fn answer(mut stream: StreamOwned<ServerConnection, TcpStream>) -> std::io::Result<()> {
    read_request(&mut stream)?;
    let reply = format!(
        "HTTP/1.1 200 OK\r\nconnection: close\r\ncontent-length: {}\r\n\r\n{STREAM}",
        STREAM.len()
    );
    stream.write_all(reply.as_bytes())
}

#[test]
#[ignore = "needs openssl"]
fn a_private_authority_is_trusted_once_the_environment_names_it() {
    let project = Project::tsx("render() { return 'Help.'; }");
    project.write("call.json", r#"{"steps": [{"caller": "Hello"}]}"#);
    let url = serve(&project);
    let live = |variable: &str, path: &str| -> Ran {
        let mut command = project.command(&[
            "live",
            ".",
            "call.json",
            "--model",
            "vllm",
            "--base-url",
            &url,
        ]);
        command
            .env_clear()
            .env(variable, path)
            .output()
            .unwrap()
            .into()
    };
    for (variable, path) in [
        ("SSL_CERT_FILE", "trusted/authority.pem"),
        ("SSL_CERT_DIR", "trusted"),
        ("NODE_EXTRA_CA_CERTS", "trusted/authority.pem"),
    ] {
        live(variable, path).exits(0).prints(&["In private."]);
    }
    live("OTHER", "trusted")
        .exits(2)
        .says(&["UnknownIssuer", "in SSL_CERT_FILE"]);
    live("SSL_CERT_FILE", "gone.pem")
        .exits(2)
        .says(&["UnknownIssuer", "gone.pem"]);

    for (file, reply) in [
        ("trusted/authority.pem", Some(STREAM)),
        ("extensions", None),
    ] {
        let folder = Project::with(&[]);
        let mut command = record(&folder, &url, &["-o", "log.jsonl"]);
        command
            .env("SSL_CERT_FILE", project.path(file))
            .env("NO_PROXY", "127.0.0.1");
        let mut recorder = Recorder::of(folder, command);
        let mut app = recorder.connect();
        app.send_whole(
            "POST /openai/v1/chat/completions HTTP/1.1\r\nHost: here",
            "{}",
        );
        assert_eq!(
            app.receive().map(|message| message.body),
            reply.map(Vec::from)
        );
        assert_eq!(
            recorder.end(Signal::TERM).stderr.contains("UnknownIssuer"),
            reply.is_none()
        );
    }
}
