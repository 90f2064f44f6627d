//! What `URL`, `TextEncoder` and `TextDecoder` need from Rust. `sandbox/native.d.ts` declares it.

use std::cell::RefCell;

use encoding_rs::Encoding;
use rquickjs::convert::List;
use rquickjs::{Ctx, Function, Object, Result, TypedArray};
use url::{Url, form_urlencoded, quirks};

pub fn functions<'js>(ctx: &Ctx<'js>) -> Result<Object<'js>> {
    let all = Object::new(ctx.clone())?;
    all.set("encode", Function::new(ctx.clone(), encode))?;
    all.set("encodingNamed", Function::new(ctx.clone(), encoding_named))?;
    all.set("decoder", Function::new(ctx.clone(), decoder))?;
    all.set("resolveUrl", Function::new(ctx.clone(), resolve_url))?;
    all.set("urlPart", Function::new(ctx.clone(), url_part))?;
    all.set("withUrlPart", Function::new(ctx.clone(), with_url_part))?;
    all.set("parseQuery", Function::new(ctx.clone(), parse_query))?;
    all.set("writeQuery", Function::new(ctx.clone(), write_query))?;
    Ok(all)
}

fn encode(ctx: Ctx<'_>, text: String) -> Result<TypedArray<'_, u8>> {
    TypedArray::new_copy(ctx, text)
}

fn encoding_named(label: String) -> Option<String> {
    let encoding = Encoding::for_label_no_replacement(label.as_bytes())?;
    Some(encoding.name().to_lowercase())
}

/// A function that decodes the next bytes of one stream, and says whether any were malformed.
fn decoder<'js>(ctx: Ctx<'js>, label: String, keeps_mark: bool) -> Result<Function<'js>> {
    let encoding = Encoding::for_label(label.as_bytes()).unwrap_or(encoding_rs::UTF_8);
    let decoder = RefCell::new(if keeps_mark {
        encoding.new_decoder_without_bom_handling()
    } else {
        encoding.new_decoder_with_bom_removal()
    });
    Function::new(ctx, move |bytes: Vec<u8>, is_last: bool| {
        let mut decoder = decoder.borrow_mut();
        let room = decoder.max_utf8_buffer_length(bytes.len());
        let mut text = String::with_capacity(room.unwrap_or_default());
        let (_, _, is_malformed) = decoder.decode_to_string(&bytes, &mut text, is_last);
        List((text, is_malformed))
    })
}

fn resolve_url(input: String, base: Option<String>) -> Option<String> {
    let url = match base {
        Some(base) => Url::parse(&base).ok()?.join(&input),
        None => Url::parse(&input),
    };
    url.ok().map(String::from)
}

fn url_part(href: String, part: String) -> Option<String> {
    let url = Url::parse(&href).ok()?;
    let read = match part.as_str() {
        "origin" => return Some(quirks::origin(&url)),
        "protocol" => quirks::protocol,
        "username" => quirks::username,
        "password" => quirks::password,
        "host" => quirks::host,
        "hostname" => quirks::hostname,
        "port" => quirks::port,
        "pathname" => quirks::pathname,
        "search" => quirks::search,
        "hash" => quirks::hash,
        _ => quirks::href,
    };
    Some(read(&url).to_owned())
}

/// As on the web, a value that the part cannot take leaves the address as it is.
fn with_url_part(href: String, part: String, value: String) -> Option<String> {
    let mut url = Url::parse(&href).ok()?;
    match part.as_str() {
        "protocol" => _ = quirks::set_protocol(&mut url, &value),
        "username" => _ = quirks::set_username(&mut url, &value),
        "password" => _ = quirks::set_password(&mut url, &value),
        "host" => _ = quirks::set_host(&mut url, &value),
        "hostname" => _ = quirks::set_hostname(&mut url, &value),
        "port" => _ = quirks::set_port(&mut url, &value),
        "pathname" => quirks::set_pathname(&mut url, &value),
        "search" => quirks::set_search(&mut url, &value),
        "hash" => quirks::set_hash(&mut url, &value),
        _ => _ = quirks::set_href(&mut url, &value),
    }
    Some(url.into())
}

fn parse_query(query: String) -> Vec<List<(String, String)>> {
    let pairs = form_urlencoded::parse(query.as_bytes());
    pairs.into_owned().map(List).collect()
}

fn write_query(pairs: Vec<List<(String, String)>>) -> String {
    form_urlencoded::Serializer::new(String::new())
        .extend_pairs(pairs.into_iter().map(|pair| pair.0))
        .finish()
}
