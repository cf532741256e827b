"""`serve`: the browser app."""

import socket
import ssl
import sys
from argparse import Namespace
from contextlib import closing, suppress
from pathlib import Path

import segno
import uvicorn

from voice_agent.cli.display import err
from voice_agent.errors import UserError
from voice_agent.plugins import default_pack
from voice_agent.runtime import Runtime
from voice_agent.settings import Settings
from voice_agent.web.app import create_app
from voice_agent.web.guard import KIOSK, STAFF, Rules, token_for
from voice_agent.web.messages import MOST_BYTES
from voice_agent.web.site import Site, sites_for

_MOST_CONNECTIONS = 200


def run(settings: Settings, options: Namespace) -> None:
    if options.kiosk and "pack" not in settings.model_fields_set:
        settings = settings.model_copy(update={"pack": default_pack("kiosk")})
    runtime = Runtime(settings)
    sites = sorted(sites_for(runtime), key=lambda site: site.is_kiosk != options.kiosk)
    kiosks = [site.name for site in sites if site.is_kiosk]
    if options.kiosk and not kiosks:
        raise UserError(f"The pack {settings.pack} is no kiosk. Try --pack {default_pack('kiosk')}.")
    if options.key and not options.cert:
        raise UserError("--key needs --cert.")
    with closing((environment := runtime.environment()).database):
        environment.tidy()
    names, certificate = [name.lower() for name in options.allow_host], options.cert
    if options.lan:
        from voice_agent.web.certificate import lan_names, self_signed

        names += lan_names()
        certificate = certificate or self_signed(settings.data, names)
    if certificate:
        _check_certificate(certificate, options.key)
    exposed = options.lan or options.allow_host  # a name is allowed for a proxy, which others can reach
    roles = [STAFF, KIOSK] if exposed else [STAFF] * bool(kiosks)
    rules = Rules(names, {role: token_for(role, settings.data) for role in roles}, kiosks)
    with _listen(options) as listener:
        for site in sites:
            runtime.warm_up(site.toolbox)
        config = uvicorn.Config(
            create_app(runtime, sites, rules),
            log_level="warning",
            ssl_certfile=certificate,
            ssl_keyfile=options.key,
            ws_max_size=MOST_BYTES,
            ws_per_message_deflate=False,
            ws_ping_interval=5,
            ws_ping_timeout=10,
            limit_concurrency=_MOST_CONNECTIONS,
            proxy_headers=False,
            timeout_graceful_shutdown=2,
        )
        host = names[0] if options.lan else "127.0.0.1"
        _announce(f"http{'s' if certificate else ''}://{host}:{listener.getsockname()[1]}", sites, rules, options.lan)
        with suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])


def _check_certificate(certificate: Path, key: Path | None) -> None:
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(certificate, key)
    except OSError as error:
        raise UserError(f"Cannot use the certificate {certificate}: {error}. Both it and --key are PEM.") from error


def _listen(options: Namespace) -> socket.socket:
    try:
        listener = socket.create_server(("" if options.lan else "127.0.0.1", options.port))
    except OSError as error:
        raise UserError(f"Cannot listen on port {options.port}: {error.strerror}. --port chooses another.") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or a reply's sound waits for an acknowledgement
    return listener


def _announce(address: str, sites: list[Site], rules: Rules, with_codes: bool) -> None:
    pages = [(site.name, f"/{site.name}/") for site in sites]
    pages += [("staff", f"/{name}/staff") for name in rules.kiosks]
    for name, path in pages:
        token = rules.tokens.get(rules.role_for(path) or "")
        link = address + path + (f"?token={token}" if token else "")
        if with_codes:
            segno.make(link).terminal(sys.stderr, compact=True)
        err.print(f"{name}: {link}", soft_wrap=True)
    err.print("Ready. Ctrl-C ends.", style="dim")
