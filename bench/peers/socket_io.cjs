// Socket.IO on Node, set up as its page on performance tuning advises. Each POST is broadcast.

const { createServer } = require("node:http");
const { Server } = require("socket.io");

const http = createServer((request, response) => {
  const chunks = [];
  request.on("data", (chunk) => chunks.push(chunk));
  request.on("end", () => {
    const offer = JSON.parse(Buffer.concat(chunks));
    io.to("merchants").emit("offer", offer);
    response.setHeader("Content-Type", "application/json");
    response.end(JSON.stringify({ id: offer.booking_id }));
  });
});
const io = new Server(http, { transports: ["websocket"], perMessageDeflate: false, serveClient: false });

// The first request would otherwise be kept for as long as its socket.
io.engine.on("connection", (raw) => (raw.request = null));
io.use((socket, next) => next(socket.handshake.auth.token ? undefined : new Error("no token")));
io.on("connection", (socket) => socket.join("merchants"));

http.listen({ host: "127.0.0.1", port: Number(process.argv[2]), backlog: 4096 });
