"""From a package's version, a file of Debian's, an address or a git tag to a source's table."""

import hashlib
import re
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement

from orchestrator.dist.names import plain_name
from orchestrator.errors import DownloadError, UsageError, without_credentials
from orchestrator.formats.toml_text import toml_key, toml_value
from orchestrator.sources import debian
from orchestrator.sources.client import MALFORMED, is_well_formed
from orchestrator.sources.download import download_unpinned, file_name, release_files
from orchestrator.sources.git import failure, git
from orchestrator.system.files import file_sha256
from orchestrator.system.progress import SILENT, Progress

_USAGE = "give PACKAGE==VERSION, debian:FILE, an archive's URL, or git+ADDRESS@TAG"
# By these, forges and file hosts choose a file. Any other parameter may be a token.
_CHOOSES_A_FILE = re.compile(
    r"(a|at|dl|download|file|filename|format|h|inline|name|p|path|prefix|raw|ref|ref_type|rev"
    r"|sf|sha|tag|v|version)(=[^=]*)?"
)
_ARCHIVE_SUFFIX = re.compile(r"(\.tar)?\.(gz|bz2|xz|tgz|tar|zip|whl|git)$")

Table = tuple[str, dict[str, str]]


def _package(text: str, progress: Progress) -> Table:
    try:
        requirement = Requirement(text)
    except InvalidRequirement:
        raise UsageError(f"{without_credentials(text)!r} names no source", fix=_USAGE) from None
    files = release_files(requirement.name)
    fitting = [
        (v, link) for v, link in files if requirement.specifier.contains(v, prereleases=None)
    ]
    fitting = [(v, link) for v, link in fitting if requirement.specifier or not v.is_prerelease]
    if not fitting:
        newest = ", ".join(map(str, sorted({version for version, _ in files})[-5:]))
        fix = (
            f"its newest versions are {newest}"
            if files
            else "check the name, and `pip config list`"
        )
        raise DownloadError(f"no configured index has {text}", fix=fix)
    # An sdist holds the sources; a wheel seldom does.
    version, link = max(fitting, key=lambda f: (f[0], not f[1].is_wheel, f[1].filename))
    if link.is_wheel:
        progress.note(f"{requirement.name} {version} has no sdist, so this is a wheel")
    facts = {"package": requirement.name, "version": str(version), "file": link.filename}
    return requirement.name, facts | {
        "sha256": file_sha256(download_unpinned([link.url], progress))
    }


def _debian(file: str, progress: Progress) -> Table:
    if not (parts := re.fullmatch(r"([a-z0-9][a-z0-9+.-]+)_[\w+.~-]+\.tar\.\w+", file)):
        raise UsageError(
            f"{without_credentials(file)!r} is no tar archive of a Debian source package",
            fix="give the file's whole name, such as debian:ms-gsl_4.0.0.orig.tar.gz",
        )
    if not (urls := debian.mirror_addresses(parts[1], file)):
        raise DownloadError("no Debian mirror is configured", fix=debian.NAME_A_MIRROR)
    packed = download_unpinned(urls, progress)
    with packed.open("rb") as stream:
        sha1 = hashlib.file_digest(stream, "sha1").hexdigest()
    return parts[1], {"debian": parts[1], "file": file, "sha256": file_sha256(packed), "sha1": sha1}


def _shareable(url: str, progress: Progress) -> str:
    """A recipe is shared, so it gets nothing that may be a secret."""
    whole = url.partition("#")[0]
    parameters = re.split("[&;]", whole.partition("?")[2])
    kept = "&".join(filter(_CHOOSES_A_FILE.fullmatch, parameters))
    shared = without_credentials(url) + (kept and f"?{kept}")
    if user := re.match(r"ssh://[^:/@]+@", url):
        shared = shared.replace("ssh://", user[0], 1)
    if shared != whole.replace(";", "&"):
        progress.note(
            "the table leaves out the address's login, or a part of its query that may be a "
            "token; put a password in .netrc, and add any other part that the server needs"
        )
    return shared


def _address(url: str, progress: Progress) -> Table:
    sha256 = file_sha256(download_unpinned([url], progress))
    return file_name(url), {"url": _shareable(url, progress), "sha256": sha256}


def _commit(text: str, progress: Progress) -> Table:
    text = text.removeprefix("git+")
    if "://" in text and not is_well_formed(text):
        raise UsageError(f"{without_credentials(text)} is {MALFORMED}")
    # An @ before the host's end belongs to the user's name. pip's #egg= means nothing here.
    host, path = r"\w+://[^/]*|[^/:]*:|", r"[^@?]*?(?:\?[^#]*?)?"
    parts = re.fullmatch(rf"((?:{host}){path})(?:@([^?#=]*)(\?[^#]*)?)?(?:#.*)?", text, re.S)
    if parts is None:
        raise UsageError(f"{without_credentials(text)} names no tag or branch", fix=_USAGE)
    url, revision = parts[1] + (parts[3] or ""), parts[2] or "HEAD"
    facts = {"git": _shareable(url, progress), "commit": revision}
    if not re.fullmatch(r"[0-9a-f]{40}|[0-9a-f]{64}", revision):
        listed = git(Path(), "ls-remote", "--", url, revision, f"{revision}^{{}}")
        ids = {line.split()[1]: line.split()[0] for line in listed.stdout.splitlines()}
        # An annotated tag has an id of its own; ^{} is its commit.
        tag = f"refs/tags/{revision}"
        names = (f"{tag}^{{}}", tag, f"refs/heads/{revision}", revision)
        if (name := next(filter(ids.__contains__, names), None)) is None:
            raise failure(url, f"cannot find the tag or branch {revision} in", listed.stderr)
        facts |= {"commit": ids[name], **({"version": revision} if name.startswith(tag) else {})}
    return file_name(url), facts


def pin(source: str, progress: Progress = SILENT) -> str:
    """The source's table, as TOML. An archive stays in the cache for the build."""
    source = source.strip()
    if source.lower().startswith("debian:"):
        name, facts = _debian(source.partition(":")[2].strip(), progress)
    elif source.startswith(("git+", "git@")) or re.search(r"\.git(@[^:]*)?$", source):
        name, facts = _commit(source, progress)
    elif "://" in source:
        name, facts = _address(source, progress)
    else:
        name, facts = _package(source, progress)
    title = f"[sources.{toml_key(plain_name(_ARCHIVE_SUFFIX.sub('', name)))}]\n"
    return title + "".join(f"{key} = {toml_value(value)}\n" for key, value in facts.items())
