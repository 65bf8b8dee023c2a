// The default ids are hashes that depend on the checkout's absolute path, so builds would differ between machines.
module.exports = { optimization: { moduleIds: "natural", chunkIds: "natural" } };
