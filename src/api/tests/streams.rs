//! Each API's stream, however its bytes are split or cut.

use serde_json::json;

use crate::api::{Api, Reply, ReplyStream, Stop, StreamFault, Usage};

/// The same reply in each API: thinking, the words `Où? 🙂`, and a call of `find`.
const STREAMS: [(&str, &str); 4] = [
    (
        "anthropic",
        r#"event: message_start
data: {"type":"message_start","message":{"usage":{"input_tokens":4,"cache_read_input_tokens":6,"output_tokens":1}}}

data: {"type":"content_block_start","index":0,"content_block":{"type":"redacted_thinking","data":"sealed"}}

data: {"type":"content_block_start","index":1,"content_block":{"type":"text","text":""}}

data: {"type":"content_block_delta","index":1,"delta":{"type":"text_delta","text":"Où? 🙂"}}

data: {"type":"an_event_from_the_future"}

data: {"type":"content_block_start","index":2,"content_block":{"type":"tool_use","id":"a","name":"find","input":{}}}

data: {"type":"content_block_delta","index":2,"delta":{"type":"input_json_delta","partial_json":"{\"n\":1.50}"}}

data: {"type":"message_delta","delta":{"stop_reason":"tool_use"},
data: "usage":{"output_tokens":3,"cache_read_input_tokens":null}}

data: {"type":"message_stop"}"#,
    ),
    (
        "openai",
        r#": the server is working

data:{"choices":[{"delta":{"reasoning_content":"sealed","content":"Où? 🙂"}}],"usage":null,"error":null}

data: {"choices":[{"delta":{"tool_calls":[{"index":0,"id":"a","function":{"name":"find","arguments":"{\"n\":"}}]}}]}

data: {"choices":[{"delta":{"tool_calls":[{"index":0,"function":{"arguments":"1.50}"}}]},"finish_reason":"tool_calls"}]}

data: {"choices":[],"usage":{"prompt_tokens":10,"completion_tokens":3},"timings":{"cache_n":6}}

data: [DONE]"#,
    ),
    (
        "responses",
        r#"data: {"type":"response.output_item.done","item":{"type":"reasoning","encrypted_content":"sealed"}}

data: {"type":"response.output_text.delta","delta":"Où? 🙂"}

data: {"type":"response.output_item.done","item":{"type":"function_call","call_id":"a","name":"find","arguments":"{\"n\":1.50}"}}

data: {"type":"response.completed","response":{"usage":{"input_tokens":10,"output_tokens":3,"input_tokens_details":{"cached_tokens":6}}}}"#,
    ),
    (
        "gemini",
        r#"data: {"candidates":[{"content":{"parts":[{"text":"Hm.","thought":true},{"text":"Où? 🙂"}]}}]}

data: {"candidates":[{"content":{"parts":[{"functionCall":{"id":"a","name":"find","args":{"n":1.50}},"thoughtSignature":"sealed"}]},"finishReason":"STOP"}],
data: "usageMetadata":{"promptTokenCount":10,"cachedContentTokenCount":6,"candidatesTokenCount":2,"thoughtsTokenCount":1}}"#,
    ),
];

/// The words as they were streamed, and the reply.
fn read(api: &str, chunks: &[&[u8]]) -> Result<(String, Reply), StreamFault> {
    let mut stream = ReplyStream::new(Api::named(api).unwrap().endpoint.as_ref().unwrap());
    let mut words = String::new();
    for chunk in chunks {
        words += stream.push(chunk)?;
    }
    Ok((words, stream.finish()?))
}

#[test]
fn a_stream_reads_the_same_split_at_any_byte_and_with_any_line_ends() {
    for (api, text) in STREAMS {
        let (words, whole) = read(api, &[text.as_bytes()]).unwrap();
        let call = &whole.calls[0];
        assert_eq!([&words, &whole.words], ["Où? 🙂"; 2], "{api}");
        assert_eq!(
            [&call.id, &call.name, &call.arguments],
            ["a", "find", r#"{"n":1.50}"#],
            "{api}"
        );
        assert!(
            json!([whole.echo, call.echo])
                .to_string()
                .contains("sealed"),
            "{api}"
        );
        let usage = Usage {
            total: Some(10),
            read: Some(6),
            written: None,
            output: Some(3),
        };
        assert_eq!(
            (whole.usage, &whole.stop),
            (usage, &Stop::Finished),
            "{api}"
        );

        for line_end in ["\n", "\r\n", "\r"] {
            let bytes = format!("\u{feff}{text}\n\n")
                .replace('\n', line_end)
                .into_bytes();
            for at in 0..bytes.len() {
                let (before, after) = bytes.split_at(at);
                assert_eq!(
                    read(api, &[before, after]),
                    Ok((words.clone(), whole.clone())),
                    "{api} at {at}"
                );
            }
        }
    }
}

#[test]
fn a_stream_that_is_cut_before_the_reply_has_ended_is_no_reply() {
    for (api, text) in STREAMS {
        // Chat's reply ends at its finish reason, ahead of the usage.
        let end = text
            .find("\n\ndata: {\"choices\":[],")
            .unwrap_or(text.len());
        for at in 0..end {
            assert_eq!(
                read(api, &[&text.as_bytes()[..at]]),
                Err(StreamFault::Cut),
                "{api} at {at}"
            );
        }
    }
}

#[test]
fn whole_calls_that_share_an_index_stay_apart() {
    let call = |id| json!({ "index": 0, "id": id, "function": { "name": "find", "arguments": { "n": id } } });
    let delta = json!({ "tool_calls": [call("a"), call("b")] });
    let chunk = json!({ "choices": [{ "delta": delta, "finish_reason": "stop" }] });
    let (_, reply) = read(
        "openai",
        &[format!("data: {chunk}\n\ndata: [DONE]\n\n").as_bytes()],
    )
    .unwrap();
    let arguments: Vec<_> = reply.calls.iter().map(|call| &call.arguments).collect();
    assert_eq!(arguments, [r#"{"n":"a"}"#, r#"{"n":"b"}"#]);
}
