/** A request's or a response's body, or undefined if it is past the limit. No more than that is read. */
export async function readBody(
  { headers, body }: Request | Response,
  bytesMax: number,
): Promise<Uint8Array | undefined> {
  if (Number(headers.get("content-length")) > bytesMax) return undefined;
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of body ?? []) {
    size += chunk.length;
    if (size > bytesMax) return undefined;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}
