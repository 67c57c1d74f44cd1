//! The rules hold for the connections that Chromium does not pause.

use std::net::UdpSocket;

use super::assert_has;
use super::rig::{Rig, eventually};
use super::site::Site;

/// Each function ends once its attempt has been made or dropped.
const WAYS: &str = "
    const transport = port => void new WebTransport(`https://127.0.0.1:${port}/`);
    const worker = port => void new Worker(URL.createObjectURL(
        new Blob([`(${transport})(${port})`])));
    async function stun(port, Peer = RTCPeerConnection) {
        const peer = window.kept = new Peer({ iceServers: [{ urls: `stun:127.0.0.1:${port}` }] });
        peer.createDataChannel('tea');
        await peer.setLocalDescription();
    }
    const frame = port => stun(port, document.body.appendChild(document.createElement('iframe'))
        .contentWindow.RTCPeerConnection.prototype.constructor);
    async function candidate(port) {
        const [one, other] = window.pair = [new RTCPeerConnection, new RTCPeerConnection];
        one.createDataChannel('tea');
        await one.setLocalDescription();
        const line = `a=candidate:1 1 udp 2113937151 127.0.0.1 ${port} typ host\\r\\n`;
        other.setRemoteDescription({ type: 'offer', sdp: one.localDescription.sdp + line });
        await other.setLocalDescription();
    }";

struct Listener(UdpSocket);

impl Listener {
    fn new() -> Self {
        let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
        socket.set_nonblocking(true).unwrap();
        Self(socket)
    }

    fn port(&self) -> u16 {
        self.0.local_addr().unwrap().port()
    }

    fn has_heard(&self) -> bool {
        self.0.peek_from(&mut [0; 2000]).is_ok()
    }
}

#[tokio::test]
async fn webrtc_and_webtransport_reach_only_what_the_rules_allow() {
    let (rig, site) = (Rig::new(), Site::start().await);
    let (denied, refused) = (Listener::new(), Listener::new());
    rig.agent.denied.lock().push(format!("https://127.0.0.1:{}", denied.port()));
    rig.agent.refused.lock().push(format!("https://127.0.0.1:{}", refused.port()));
    for way in ["transport", "worker", "stun", "frame", "candidate"] {
        // The allowed attempt comes last, so the others have had their time when it is heard.
        let allowed = Listener::new();
        let page = format!("<body><script>{WAYS} {way}({})</script>", denied.port());
        rig.open(&site.page("/", &page)).await;
        rig.evaluate(&format!("await {way}({}); await {way}({})", refused.port(), allowed.port()))
            .await;
        assert!(eventually(|| allowed.has_heard()).await, "{way}");
        assert!(!denied.has_heard() && !refused.has_heard(), "{way}");
    }

    let away = Site::elsewhere().await;
    rig.agent.denied.lock().extend([away.origin.clone(), "https://keys.localhost".to_owned()]);
    let others = format!(
        "const away = '{}';
        document.head.innerHTML = `<link rel=prerender href=${{away}}><link rel=prefetch href=${{away}}>`;
        const total = {{ label: 'Tea', amount: {{ currency: 'EUR', value: '1' }} }};
        await Promise.all([
            () => new PaymentRequest([{{ supportedMethods: away }}], {{ total }}).canMakePayment(),
            () => navigator.credentials.get({{ identity: {{ providers: [{{ configURL: away, clientId: 'a' }}] }} }}),
            () => navigator.credentials.get({{ publicKey: {{ rpId: 'keys.localhost', challenge: new Uint8Array(16) }} }}),
        ].map(async attempt => {{ try {{ await attempt() }} catch (error) {{ return `${{error}}` }} }}))",
        away.origin
    );
    assert_has(&rig.evaluate(&others).await, &["rules block this address"]);
    assert_eq!(away.paths(), [""; 0]);

    // Two peers of a local app still find each other.
    let talk = "await new Promise(async heard => {
        const [one, other] = [new RTCPeerConnection, new RTCPeerConnection];
        one.onicecandidate = it => other.addIceCandidate(it.candidate);
        other.onicecandidate = it => one.addIceCandidate(it.candidate);
        one.createDataChannel('tea').onopen = it => it.target.send('Tea is ready');
        other.ondatachannel = it => it.channel.onmessage = message => heard(message.data);
        await one.setLocalDescription();
        other.setRemoteDescription(one.localDescription);
        await other.setLocalDescription();
        one.setRemoteDescription(other.localDescription);
    })";
    assert_has(&rig.evaluate(talk).await, &["Tea is ready"]);
    rig.browser.close().await;
}
