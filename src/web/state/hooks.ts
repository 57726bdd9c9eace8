import { useEffect, useState } from "preact/hooks";
import { messageOf } from "./api.ts";

interface Loaded<Value> {
  value?: Value;
  error?: string;
}

/**
 * Loads again when `version` changes, and with `everyMs` also that often while the tab is visible. The last value stays
 * meanwhile, so give the component a key for what it is about.
 */
export function useLoaded<Value>(
  load: (last?: Value) => Promise<Value>,
  version: unknown,
  everyMs?: number,
): Loaded<Value> {
  const [loaded, setLoaded] = useState<Loaded<Value>>({});
  useEffect(() => {
    let { value } = loaded;
    let timer: ReturnType<typeof setTimeout> | undefined;
    let wanted = true;
    const look = async () => {
      let error: string | undefined;
      try {
        if (!everyMs || !document.hidden) value = await load(value);
      } catch (thrown) {
        error = messageOf(thrown);
      }
      if (!wanted) return;
      setLoaded((last) => (last.value === value && last.error === error ? last : { value, error }));
      if (everyMs) timer = setTimeout(look, everyMs);
    };
    void look();
    return () => {
      wanted = false;
      clearTimeout(timer);
    };
  }, [version]);
  return loaded;
}
