// @ts-check

/**
 * Holds the connections that Chromium cannot pause until Porthole has checked them: WebRTC,
 * WebTransport, and a passkey's request to another site. It runs in the page's own world and in
 * workers, before their scripts.
 *
 * Those scripts can replace any built-in function. So the native functions stay in this closure,
 * and each address that they get comes straight from Porthole's answer.
 * @param {string} key Shows that an answer is Porthole's.
 */
export function holdConnections(key) {
  "use strict";
  if ("portholeAnswer" in globalThis) return;
  const { apply, construct, defineProperty } = Reflect;
  /** @type {(message: string) => void} */
  const send = Reflect.get(globalThis, "portholeAsk");
  Reflect.deleteProperty(globalThis, "portholeAsk");

  /** @type {Record<number, (answer: never) => void>} */
  const waiting = Object.create(null);
  let lastId = 0;
  defineProperty(globalThis, "portholeAnswer", {
    value(/** @type {string} */ given, /** @type {number} */ id, /** @type {never} */ answer) {
      if (given !== key) return;
      waiting[id]?.(answer);
      Reflect.deleteProperty(waiting, id);
    },
  });

  /**
   * Gives `use` the part of a value that the rules allow, and settles as `use` does.
   * @template Value, Result
   * @param {"url" | "sdp" | "servers"} type
   * @param {Value} value
   * @param {(allowed: Value) => Result} use
   * @returns {Promise<Result>}
   */
  function check(type, value, use) {
    const id = ++lastId;
    return new Promise((resolve, reject) => {
      waiting[id] = (allowed) => {
        try {
          resolve(use(allowed));
        } catch (error) {
          reject(error);
        }
      };
      send(JSON.stringify({ id, type, value }));
    });
  }

  /**
   * Replaces a method. `call` gets the native one, bound to the receiver.
   * @template Receiver, First
   * @param {Receiver} owner
   * @param {string} name
   * @param {(native: (first?: unknown) => unknown, first: First, receiver: Receiver) => unknown} call
   */
  function wrap(owner, name, call) {
    const methods = /** @type {Record<string, () => unknown>} */ (owner);
    const method = methods[name];
    if (!method) return;
    methods[name] = function (/** @type {unknown[]} */ ...given) {
      const native = (/** @type {unknown} */ first) =>
        apply(method, this, given.length > 1 ? [first, given[1], given[2]] : [first]);
      return call(native, /** @type {First} */ (given[0]), /** @type {Receiver} */ (this));
    };
  }

  /**
   * @param {string[]} names
   * @param {{ prototype: object }} native
   * @param {unknown} value
   */
  function replaceClass(names, native, value) {
    for (const name of names) defineProperty(globalThis, name, { value });
    defineProperty(native.prototype, "constructor", { value });
  }

  const blocked = () => new DOMException("Porthole's rules block this address.", "SecurityError");

  function holdWebRtc() {
    const Native = RTCPeerConnection;
    const { prototype } = Native;
    const { getConfiguration, setConfiguration } = prototype;
    /** @type {WeakMap<RTCPeerConnection, Promise<unknown>>} */
    const queues = new WeakMap();
    /** @type {WeakMap<RTCPeerConnection, RTCIceServer[]>} */
    const wantedServers = new WeakMap();

    /**
     * Operations keep their order, also where a page does not wait for each.
     * @param {RTCPeerConnection} peer
     * @param {() => unknown} operation
     */
    function enqueue(peer, operation) {
      const done = Promise.resolve(queues.get(peer)).then(operation);
      const next = done.catch(() => {});
      queues.set(peer, next);
      return done;
    }

    /**
     * A list that does not depend on the iterator of arrays.
     * @param {ArrayLike<RTCIceServer>} servers
     */
    function sealed(servers) {
      let index = 0;
      const next = () => ({ done: index >= servers.length, value: servers[index++] });
      return { [iterator]: () => ({ next }) };
    }

    /**
     * @param {RTCPeerConnection} peer
     * @param {RTCConfiguration | undefined} configuration
     */
    function addServers(peer, configuration) {
      const wanted = [...(configuration?.iceServers ?? [])];
      wantedServers.set(peer, wanted);
      const single = wanted.flatMap((server) =>
        [server.urls ?? Reflect.get(server, "url")].flat().map((urls) => ({ ...server, urls })),
      );
      const add = (/** @type {RTCIceServer[]} */ allowed) => {
        const present = apply(getConfiguration, peer, []);
        if (peer.signalingState === "closed") return;
        apply(setConfiguration, peer, [{ ...present, iceServers: sealed(allowed) }]);
      };
      if (single.length > 0) enqueue(peer, () => check("servers", single, add)).catch(reportError);
    }

    /** @type {ProxyHandler<typeof RTCPeerConnection>} */
    const handler = Object.create(null);
    handler.construct = (_, [configuration], target) => {
      const peer = construct(Native, [{ ...configuration, iceServers: sealed([]) }], target);
      addServers(peer, configuration);
      return peer;
    };
    const names = ["RTCPeerConnection", "webkitRTCPeerConnection"];
    replaceClass(names, Native, new Proxy(Native, handler));

    wrap(prototype, "getConfiguration", (native, _, peer) => ({
      .../** @type {RTCConfiguration} */ (native()),
      iceServers: wantedServers.get(peer) ?? [],
    }));
    wrap(prototype, "setConfiguration", (native, /** @type {RTCConfiguration} */ wanted, peer) => {
      native({ ...wanted, iceServers: sealed([]) });
      addServers(peer, wanted);
    });
    for (const name of ["createOffer", "createAnswer", "setLocalDescription"]) {
      wrap(prototype, name, (native, first, peer) => enqueue(peer, () => native(first)));
    }
    wrap(prototype, "setRemoteDescription", (native, first, peer) => {
      const { type, sdp } = /** @type {RTCSessionDescriptionInit} */ (first);
      return enqueue(peer, () => check("sdp", sdp ?? "", (sdp) => native({ type, sdp })));
    });
    wrap(prototype, "addIceCandidate", (native, first, peer) => {
      const { candidate, sdpMid, sdpMLineIndex, usernameFragment } =
        /** @type {RTCIceCandidateInit} */ (first ?? {});
      const add = (/** @type {string} */ allowed) =>
        allowed
          ? native({ candidate: allowed, sdpMid, sdpMLineIndex, usernameFragment })
          : undefined;
      return enqueue(peer, () => check("sdp", candidate ?? "", add));
    });
  }

  /** @param {Promise<ReadableStream>} stream */
  function readableOf(stream) {
    const reader = quiet(stream.then((it) => it.getReader()));
    /** @type {UnderlyingDefaultSource} */
    const source = {
      async pull(controller) {
        const { done, value } = await (await reader).read();
        if (done) controller.close();
        else controller.enqueue(value);
      },
      cancel: async (reason) => (await reader).cancel(reason),
    };
    return new ReadableStream(source, { highWaterMark: 0 });
  }

  /** @param {Promise<WritableStream>} stream */
  function writableOf(stream) {
    const writer = quiet(stream.then((it) => it.getWriter()));
    return new WritableStream({
      write: async (chunk) => (await writer).write(chunk),
      close: async () => (await writer).close(),
      abort: async (reason) => (await writer).abort(reason),
    });
  }

  /**
   * A promise that the page may never look at must not be reported as unhandled.
   * @template Value
   * @param {Promise<Value>} promise
   */
  function quiet(promise) {
    promise.catch(() => {});
    return promise;
  }

  /** The native constructor connects at once, so a stand-in takes its place until it may. */
  function holdWebTransport() {
    const Native = WebTransport;
    class HeldWebTransport {
      #native;
      /** @type {WebTransport | undefined} */
      #opened;

      /**
       * @param {string | URL} url
       * @param {WebTransportOptions} [options]
       */
      constructor(url, options) {
        const native = check("url", `${url}`, (allowed) => {
          if (!allowed) throw blocked();
          return (this.#opened = new Native(allowed, options));
        });
        const opened = () => this.#opened;
        this.#native = native;
        this.ready = quiet(native.then((it) => it.ready));
        this.closed = quiet(native.then((it) => it.closed));
        this.datagrams = {
          readable: readableOf(native.then((it) => it.datagrams.readable)),
          writable: writableOf(native.then((it) => it.datagrams.writable)),
          get maxDatagramSize() {
            return opened()?.datagrams.maxDatagramSize ?? 1024;
          },
        };
        this.incomingBidirectionalStreams = readableOf(
          native.then((it) => it.incomingBidirectionalStreams),
        );
        this.incomingUnidirectionalStreams = readableOf(
          native.then((it) => it.incomingUnidirectionalStreams),
        );
      }

      get protocol() {
        return this.#opened ? Reflect.get(this.#opened, "protocol") : "";
      }

      /** @param {WebTransportSendStreamOptions} [options] */
      async createBidirectionalStream(options) {
        return (await this.#native).createBidirectionalStream(options);
      }

      /** @param {WebTransportSendStreamOptions} [options] */
      async createUnidirectionalStream(options) {
        return (await this.#native).createUnidirectionalStream(options);
      }

      /** @param {WebTransportCloseInfo} [info] */
      close(info) {
        void quiet(this.#native.then((it) => it.close(info)));
      }
    }
    replaceClass(["WebTransport"], Native, HeldWebTransport);
  }

  /** Chromium asks a relying party on another site whether this one may use its passkeys. */
  function holdPasskeys() {
    const { hostname } = location;
    /**
     * @param {string | undefined} id
     * @param {(id: string | undefined) => unknown} use
     */
    function withParty(id, use) {
      if (id === undefined || id === hostname) return use(id);
      const name = `${id}`;
      return check("url", `https://${name}/`, (allowed) => {
        if (allowed !== `https://${name}/`) throw blocked();
        return use(name);
      });
    }
    const { prototype } = CredentialsContainer;
    wrap(prototype, "get", (native, /** @type {CredentialRequestOptions} */ options) => {
      const publicKey = options?.publicKey;
      if (!publicKey) return native({ ...options, publicKey });
      return withParty(publicKey.rpId, (rpId) =>
        native({ ...options, publicKey: { ...publicKey, rpId } }),
      );
    });
    wrap(prototype, "create", (native, /** @type {CredentialCreationOptions} */ options) => {
      const publicKey = options?.publicKey;
      if (!publicKey) return native({ ...options, publicKey });
      return withParty(publicKey.rp?.id, (id) =>
        native({ ...options, publicKey: { ...publicKey, rp: { ...publicKey.rp, id } } }),
      );
    });
    for (const subject of ["UnknownCredential", "AllAcceptedCredentials", "CurrentUserDetails"]) {
      wrap(PublicKeyCredential, `signal${subject}`, (native, /** @type {{ rpId: string }} */ it) =>
        withParty(it.rpId, (rpId) => native({ ...it, rpId })),
      );
    }
  }

  const { iterator } = Symbol;
  if ("RTCPeerConnection" in globalThis) holdWebRtc();
  if ("WebTransport" in globalThis) holdWebTransport();
  if ("PublicKeyCredential" in globalThis) holdPasskeys();
}
