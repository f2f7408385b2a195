"""The batch files with which npm, pnpm and yarn install a command on Windows."""

_NPM = r"""@ECHO off
GOTO start
:find_dp0
SET dp0=%~dp0
EXIT /b
:start
SETLOCAL
CALL :find_dp0
"""
NPM_PROGRAM = _NPM + '"%dp0%\\TARGET"   %*\n'
NPM_SCRIPT = (
    _NPM
    + r"""
IF EXIST "%dp0%\node.exe" (
  SET "_prog=%dp0%\node.exe"
) ELSE (
  SET "_prog=node"
  SET PATHEXT=%PATHEXT:;.JS;=;%
)

endLocal & goto #_undefined_# 2>NUL || title %COMSPEC% & "%_prog%"  "%dp0%\TARGET" %*
"""
)
PNPM = r"""@SETLOCAL
@IF NOT DEFINED NODE_PATH (
  @SET "NODE_PATH=C:\pnpm\global\5\node_modules"
) ELSE (
  @SET "NODE_PATH=C:\pnpm\global\5\node_modules;%NODE_PATH%"
)
@IF EXIST "%~dp0\node.exe" (
  "%~dp0\node.exe"  "%~dp0\TARGET" %*
) ELSE (
  @SET PATHEXT=%PATHEXT:;.JS;=;%
  node  "%~dp0\TARGET" %*
)
"""
YARN = '@"%~dp0\\TARGET"   %*\n'


def shim(path, form, target):
    path.write_text(form.replace("TARGET", target), "utf-8", newline="\r\n")
    return path


def npm_shim(folder, name, command):
    """`command` is Python, a script and its first arguments. Python stands in for node."""
    _, script, *words = command
    start = f"sys.argv[1:1] = {words!r}\nrunpy.run_path({script!r}, {{}}, '__main__')"
    (folder / f"{name}.py").write_text(f"import runpy, sys\n{start}", "utf-8")
    return shim(folder / f"{name}.cmd", NPM_SCRIPT.replace("=node", "=python"), f"{name}.py")
