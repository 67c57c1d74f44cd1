//! JSON messages, each after a header with its length.

use serde_json::Value;
use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncReadExt};

const MAX_MESSAGE_BYTES: usize = 64 << 20;
const MAX_HEADER_BYTES: u64 = 4096;

pub fn encode(message: &Value) -> Vec<u8> {
    let json = message.to_string();
    format!("Content-Length: {}\r\n\r\n{json}", json.len()).into_bytes()
}

/// Skips lines that are no header. Gives none at the end, or when the stream makes no sense.
pub async fn read(stream: &mut (impl AsyncBufRead + Unpin)) -> Option<Value> {
    let mut length = None;
    loop {
        let mut line = String::new();
        let mut bounded = (&mut *stream).take(MAX_HEADER_BYTES);
        bounded.read_line(&mut line).await.ok().filter(|read| *read > 0)?;
        if let Some(number) = line.to_ascii_lowercase().strip_prefix("content-length:") {
            length = number.trim().parse().ok().filter(|length| *length <= MAX_MESSAGE_BYTES);
        } else if let Some(length) = length.filter(|_| line.trim().is_empty()) {
            let mut body = vec![0; length];
            stream.read_exact(&mut body).await.ok()?;
            return porthole_protocol::json::parse(&body).ok();
        }
    }
}

#[cfg(test)]
mod tests {
    #[tokio::test]
    async fn reads_what_it_encodes_past_noise() {
        let message = serde_json::json!({ "name": "thé" });
        let bytes = [b"starting up\n\n".to_vec(), super::encode(&message), super::encode(&message)]
            .concat();
        let mut stream = bytes.as_slice();
        assert_eq!(super::read(&mut stream).await, Some(message.clone()));
        assert_eq!(super::read(&mut stream).await, Some(message));
        assert_eq!(super::read(&mut stream).await, None);
    }
}
