// Throws what the office should be told.
export async function post(name, body, options = {}) {
  const headers = { options: encodeURIComponent(JSON.stringify(options)) };
  const response = await fetch(`staff/${name}`, { method: "POST", body, headers }).catch(() => null);
  if (!response) throw new Error("送れませんでした。接続を確かめ、ファイルを直したときは選び直してください。");
  if (!response.ok) throw new Error(await response.text());
  return response.headers.get("content-type")?.includes("json") ? response.json() : response.blob();
}
