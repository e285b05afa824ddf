"""An HTTP client that goes the way that pip would: proxy, certificates and passwords."""

import ssl
import urllib.request
from pathlib import Path
from urllib.parse import urlsplit

import httpx2
from unearth.auth import MultiDomainBasicAuth
from unearth.fetchers import PyPIClient

from orchestrator.errors import DownloadError, without_credentials
from orchestrator.sources.index import IndexSettings

MALFORMED = "not a valid address; in a password, write / as %2F, ? as %3F and # as %23"


def is_well_formed(url: str) -> bool:
    """Asked beforehand, since the libraries' own complaints quote pieces of a password."""
    try:
        return bool(httpx2.URL(url).scheme) and urlsplit(url).port != 0
    except (ValueError, httpx2.InvalidURL):
        return False


def client_for(settings: IndexSettings) -> PyPIClient:
    known = [*settings.index_urls, *settings.find_links]
    for url in (each for each in known if "://" in each and not is_well_formed(each)):
        raise DownloadError(
            f"the index {without_credentials(url)} is {MALFORMED}",
            fix="correct it in `pip config list`, or in uv's settings",
        )
    context = _with_certificates(httpx2.create_ssl_context(), settings)
    try:
        client = PyPIClient(
            trusted_hosts=settings.trusted_hosts,
            verify=context,
            proxy=_address(settings.proxy),
            mounts=_unverified(settings),
            timeout=settings.timeout,
            follow_redirects=True,
        )
    except (ValueError, httpx2.InvalidURL):
        # The library's message quotes the address, which may hold a password.
        raise DownloadError(
            "the proxy's address cannot be used",
            fix="write it as [http|https|socks5|socks5h://][USER:PASSWORD@]HOST:PORT; see proxy "
            "in `pip config list`, and HTTPS_PROXY, HTTP_PROXY, ALL_PROXY and NO_PROXY",
        ) from None
    client.auth = MultiDomainBasicAuth(prompting=False, index_urls=known)
    return client


def _address(proxy: str | None) -> str | None:
    return f"http://{proxy}" if proxy and "://" not in proxy else proxy


def _with_certificates(context: ssl.SSLContext, settings: IndexSettings) -> ssl.SSLContext:
    try:
        if bundle := settings.ca_bundle and Path(settings.ca_bundle).expanduser():
            context.load_verify_locations(*((None, bundle) if bundle.is_dir() else (bundle,)))
        if settings.client_certificate:
            context.load_cert_chain(Path(settings.client_certificate).expanduser())
    except OSError as error:
        raise DownloadError(
            f"a configured certificate cannot be loaded: {error}",
            fix="check cert and client-cert in `pip config list`, and REQUESTS_CA_BUNDLE",
        ) from error
    return context


def _unverified(settings: IndexSettings) -> dict[str, httpx2.HTTPTransport]:
    """unearth's own transport for a trusted host has no proxy and no client certificate."""
    mounts, proxies = {}, urllib.request.getproxies()
    for host in settings.trusted_hosts:
        context = _with_certificates(httpx2.create_ssl_context(verify=False), settings)
        inherited = {} if urllib.request.proxy_bypass(host) else proxies
        for scheme in ("http", "https"):
            proxy = _address(settings.proxy or inherited.get(scheme) or inherited.get("all"))
            mounts[f"{scheme}://{host}"] = httpx2.HTTPTransport(verify=context, proxy=proxy)
    return mounts
