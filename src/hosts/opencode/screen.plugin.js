// Written by `belay setup`, which will overwrite changes. It tells plugins/belay.js which conversation is on screen,
// which only a plugin of the terminal interface can see. The two run in different threads of one process.
import { createEffect, createRoot } from "solid-js";

export default {
  id: "belay",
  async tui({ route, lifecycle }) {
    const channel = new BroadcastChannel("belay-screen");

    function tell() {
      const { name, params } = route.current;
      // Any other route is a plugin's page, which leads back to where it was opened.
      if (name === "home" || name === "session") channel.postMessage({ id: params?.sessionID ?? null });
    }

    // The other plugin asks, if it is the later one to load.
    channel.onmessage = tell;
    createRoot((stop) => {
      createEffect(tell);
      lifecycle.onDispose(() => {
        stop();
        channel.postMessage({});
        channel.close();
      });
    });
  },
};
