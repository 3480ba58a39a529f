"""Chooses the proxy for a request from the caller's variables, which in a server are not its own."""

import re
import urllib.request
from collections.abc import Mapping
from urllib.parse import urlsplit

import httpx2

from assistant.remote.llm.providers import is_local


def transport_for(url: str, environment: Mapping[str, str]) -> httpx2.HTTPTransport | None:
    """None leaves the choice to the system's settings."""
    if is_local(url):  # A proxy must not see what is meant to stay on this machine.
        return httpx2.HTTPTransport()
    # Sorted, so that a name in lower case wins, as it does elsewhere.
    named = {name.lower(): value.strip() for name, value in sorted(environment.items())}
    proxies = {
        kind: value for kind in ("http", "https", "all", "no") if (value := named.get(f"{kind}_proxy"))
    }
    if not proxies:
        return None
    parts = urlsplit(url)
    proxy = proxies.get(parts.scheme) or proxies.get("all")
    host = parts.netloc.rpartition("@")[2]
    if not proxy or urllib.request.proxy_bypass_environment(host, proxies):  # type: ignore[attr-defined]
        return httpx2.HTTPTransport()
    # GNOME exports `socks://`, which the library does not know.
    proxy = re.sub("^socks://", "socks5://", proxy if "://" in proxy else f"http://{proxy}")
    return httpx2.HTTPTransport(proxy=proxy)
