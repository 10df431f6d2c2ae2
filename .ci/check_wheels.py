"""Resolve the README's install for every platform that it names: each dependency must have a wheel there."""

import os
import re
import subprocess
import sys
import tomllib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).parents[1]
PLATFORMS = {
    "Windows x64": ("x86_64-pc-windows-msvc", ""),
    "macOS 14 and later, arm64": ("aarch64-apple-darwin", "14.0"),
    "macOS 14 and later, Intel": ("x86_64-apple-darwin", "14.0"),
    "Linux x64": ("x86_64-manylinux_2_34", ""),
    "Linux arm64": ("aarch64-manylinux_2_39", ""),
}
UNSERVED = {("x86_64-apple-darwin", "3.14")}  # onnxruntime has no wheel; the README says so


def allowed_pythons() -> list[str]:
    allowed = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["requires-python"]
    bounds = re.fullmatch(r">=3\.(\d+),<3\.(\d+)", allowed)
    assert bounds, "requires-python needs both bounds: a Python that is not out yet has no wheels"
    return [f"3.{minor}" for minor in range(int(bounds[1]), int(bounds[2]))]


def problem(target: str, macos: str, python: str) -> str:
    command = [sys.executable, "-m", "uv", "pip", "compile", "--quiet", "pyproject.toml", "--extra", "test"]
    command += ["--only-binary", ":all:", "--python-platform", target, "--python-version", python]
    command += ["--python", sys.executable]  # or uv would look for each Python, though it builds nothing
    environment = os.environ | {"MACOSX_DEPLOYMENT_TARGET": macos}
    resolved = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)
    if resolved.returncode:
        return resolved.stderr or "uv failed"
    # Rather than fail or take an older version of something else, a resolver may settle for a beta.
    betas = re.findall(r"^\S+==[\d.]+(?:a|b|rc|dev)\d+", resolved.stdout, re.MULTILINE)
    return f"it takes a pre-release: {', '.join(betas)}" if betas else ""


def has_wheels(platform: str) -> bool:
    target, macos = PLATFORMS[platform]
    pythons = [python for python in allowed_pythons() if (target, python) not in UNSERVED]
    problems = [f"Python {python}: {text}" for python in pythons if (text := problem(target, macos, python))]
    print(f"{platform}: " + ("\n".join(problems) or f"wheels for Python {', '.join(pythons)}"))
    return not problems


if __name__ == "__main__":
    installs = re.findall(r"pip install [^;&`\n]*", (ROOT / "README.md").read_text("utf-8"))
    assert installs and all("--only-binary :all:" in install for install in installs), "the README's pip may compile"
    with ThreadPoolExecutor(len(PLATFORMS)) as pool:
        sys.exit(not all(list(pool.map(has_wheels, PLATFORMS))))
