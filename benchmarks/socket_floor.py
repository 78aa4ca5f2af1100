"""The upper bound on the server's frame rate: ZeroMQ and msgpack to two clients, with no game."""

import multiprocessing
import statistics
import time

import msgpack
import zmq

FRAME_COUNT = 20_000


def run_client(address):
    with zmq.Context() as context, context.socket(zmq.DEALER) as socket:
        socket.rcvtimeo = 10_000
        socket.connect(address)
        socket.send(b"")
        for _ in range(FRAME_COUNT):
            frame = msgpack.unpackb(socket.recv())["frame"]
            socket.send(msgpack.packb({"frame": frame, "keys": 0}))


def main():
    with zmq.Context() as context, context.socket(zmq.ROUTER) as socket:
        socket.rcvtimeo = 10_000
        address = f"tcp://127.0.0.1:{socket.bind_to_random_port('tcp://127.0.0.1')}"
        for _ in range(2):
            multiprocessing.get_context("spawn").Process(target=run_client, args=(address,)).start()
        peers = [socket.recv_multipart()[0] for _ in range(2)]
        frame_seconds = []
        for frame in range(FRAME_COUNT):
            started_at = time.perf_counter()
            for peer in peers:
                socket.send(peer, zmq.SNDMORE)
                socket.send(msgpack.packb({"frame": frame, "state": bytes(252)}))
            for _ in peers:
                socket.recv()
                msgpack.unpackb(socket.recv())
            frame_seconds.append(time.perf_counter() - started_at)
    print(f"{FRAME_COUNT / sum(frame_seconds):,.0f} frames per second")
    print(f"median frame time: {1000 * statistics.median(frame_seconds):.3f} ms")


if __name__ == "__main__":
    main()
