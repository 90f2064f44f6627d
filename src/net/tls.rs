//! Whose certificates are trusted: the public authorities', and those that the system or the environment adds.

use std::io;
use std::path::Path;
use std::sync::{Arc, LazyLock};

use hyper_rustls::{HttpsConnector, HttpsConnectorBuilder};
use rustls::{ClientConfig, RootCertStore};
use rustls_native_certs::{load_certs_from_paths, load_native_certs};

/// The bundles that Node and Python's `requests` read. `SSL_CERT_FILE` and `SSL_CERT_DIR` stand for the system's store.
const BUNDLE_VARIABLES: [&str; 2] = ["NODE_EXTRA_CA_CERTS", "REQUESTS_CA_BUNDLE"];

struct Roots {
    store: Arc<RootCertStore>,
    /// The first source that could not be read. It matters only once a certificate is refused.
    failure: Option<String>,
}

static ROOTS: LazyLock<Roots> = LazyLock::new(|| {
    let mut store = RootCertStore::from_iter(webpki_roots::TLS_SERVER_ROOTS.iter().cloned());
    let bundles = BUNDLE_VARIABLES.iter().filter_map(std::env::var_os);
    let bundles = bundles.map(|file| load_certs_from_paths(Some(Path::new(&file)), None));
    let mut failure = None;
    for loaded in std::iter::once(load_native_certs()).chain(bundles) {
        store.add_parsable_certificates(loaded.certs);
        failure = failure.or(loaded.errors.first().map(ToString::to_string));
    }
    Roots {
        store: Arc::new(store),
        failure,
    }
});

/// Adds TLS for `https://` addresses. Reading the system's store takes time, so it is left unread without `is_needed`.
pub fn over<C>(connector: C, is_needed: bool) -> io::Result<HttpsConnector<C>> {
    #[expect(
        deprecated,
        reason = "ring needs no more than a C compiler to build, unlike the post-quantum provider"
    )]
    let crypto = rustls::crypto::ring::default_provider();
    let roots = if is_needed {
        ROOTS.store.clone()
    } else {
        Arc::new(RootCertStore::empty())
    };
    let config = ClientConfig::builder_with_provider(Arc::new(crypto))
        .with_safe_default_protocol_versions()
        .map_err(io::Error::other)?
        .with_root_certificates(roots)
        .with_no_client_auth();
    Ok(HttpsConnectorBuilder::new()
        .with_tls_config(config)
        .https_or_http()
        .enable_http1()
        .wrap_connector(connector))
}

/// What to do about a certificate whose issuer is not known.
pub fn advice() -> &'static str {
    let failure = ROOTS.failure.as_deref();
    failure.unwrap_or("to trust its authority, name that one's certificate in SSL_CERT_FILE")
}
