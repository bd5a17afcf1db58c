"""Run a command in this network namespace behind a mock proxy, and report its connections.

The test starts this script with `unshare`, so the namespace has a loopback interface and no other.
"""

import json
import os
import socket
import subprocess
import sys
import threading


def record_connections(listener, requests):
    while True:
        connection, _ = listener.accept()
        requests.append("connected")
        with connection:
            requests.append(connection.recv(200).decode(errors="replace"))


def main():
    assert [name for _, name in socket.if_nameindex() if name.startswith(("eth", "en"))] == []
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    listener, requests = socket.create_server(("127.0.0.1", 0)), []
    threading.Thread(target=record_connections, args=(listener, requests), daemon=True).start()
    proxy_url = f"http://127.0.0.1:{listener.getsockname()[1]}"
    names = ("http_proxy", "https_proxy", "all_proxy")
    proxies = {spelling: proxy_url for name in names for spelling in (name, name.upper())}
    process = subprocess.run(sys.argv[1:], env=os.environ | proxies, stdout=sys.stderr)
    print(json.dumps({"status": process.returncode, "requests": requests}))


if __name__ == "__main__":
    main()
