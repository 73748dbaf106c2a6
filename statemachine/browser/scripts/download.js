// The page's part in saving generated images and files. Python decides what may be fetched.

let heldMedia = []; // Those of the last extract.
let heldBlob = null;

/** The address and name of a generated image or file. */
api.mediaSource = async (index) => {
  const element = heldMedia[index];
  if (element.tagName === "IMG") return { url: element.currentSrc || element.src, name: "" };
  if (/^(https?|blob|data):/.test(element.href ?? "")) return { url: element.href, name: element.download || textOf(element) };
  return intercepted(element, 4000);
};

/** Starts a request with the page's sign-in. Python takes the response away, so this ends in an error. */
api.request = (url) => fetch(url, { credentials: "include" }).then(() => null, () => null);

api.blob = async (url) => {
  heldBlob = await (await fetch(url)).blob();
  return { size: heldBlob.size, type: heldBlob.type };
};

api.blobPart = async (start, size) => {
  const reader = new FileReader();
  reader.readAsDataURL(heldBlob.slice(start, start + size));
  await new Promise((resolve) => (reader.onloadend = resolve));
  return reader.result.slice(reader.result.lastIndexOf(",") + 1);
};
