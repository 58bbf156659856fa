//! Makes the page's requests slow or lost, by wrapping its `fetch`.

use serde_json::{Value, json};

use super::Page;

#[derive(Debug, Clone, Copy)]
pub enum Fault {
    /// The server answers, but the page hears nothing until `mend_network`.
    LateAnswer,
    /// The server answers, and the connection then breaks.
    LostAnswer,
    /// The connection breaks before the server has the request.
    LostRequest,
}

const WRAP_FETCH: &str = "
    if (!window.network) {
      const plain = window.fetch.bind(window);
      window.network = { faults: [], spoiled: 0 };
      window.fetch = async (path, options) => {
        const line = `${options.method} ${path}`;
        const fault = network.faults.find(({ words }) => line.includes(words));
        const response = fault?.kind === 'LostRequest' || await plain(path, options);
        if (!fault) return response;
        const body = response === true || await response.text();
        network.spoiled += 1;
        if (fault.kind !== 'LateAnswer') throw new TypeError('Failed to fetch');
        await new Promise((resolve, reject) => {
          fault.mended.then(resolve);
          options.signal?.addEventListener('abort', reject);
        });
        // The body is ready at once, so the page has dealt with it before any later script runs.
        return { ok: response.ok, status: response.status, json: async () => JSON.parse(body) };
      };
    }
    const { promise: mended, resolve: mend } = Promise.withResolvers();
    network.faults.push({ ...JSON.parse(arguments[0]), mended, mend });";

impl Page {
    /// Gives a fault to each request that has these words in it, as "GET api/status" has "status".
    pub async fn spoil(&self, words: &str, fault: Fault) {
        let fault = json!({ "words": words, "kind": format!("{fault:?}") });
        self.script(WRAP_FETCH, &fault.to_string()).await;
    }

    /// Waits until a request has met its fault, since the network was last mended.
    pub async fn see_a_fault(&self) {
        self.until("return network.spoiled > 0").await;
    }

    /// Ends every fault, and delivers the late answers.
    pub async fn mend_network(&self) {
        let script = "network.spoiled = 0; network.faults.splice(0).forEach((it) => it.mend())";
        self.script(script, "").await;
    }

    /// Waits until a script returns true.
    pub async fn until(&self, script: &str) {
        for _ in 0..600 {
            if self.script(script, "").await == Value::Bool(true) {
                return;
            }
            tokio::time::sleep(std::time::Duration::from_millis(50)).await;
        }
        panic!("never true: {script}\n{}", self.script("return document.body.innerText", "").await);
    }
}
