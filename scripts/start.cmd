@echo off
rem Install what is missing into .venv\, then run deskhand with the same arguments.
setlocal
set "SCRIPTS=%~dp0"
set "BIN=%~dp0..\.venv\Scripts"

"%BIN%\python.exe" -I "%SCRIPTS%install.py" --check %DESKHAND_EXTRAS% <nul >nul 2>&1
if %errorlevel% equ 0 goto run

rem Standard input and output belong to deskhand.
call :install <nul 1>&2
if %errorlevel% neq 0 exit /b %errorlevel%

:run
if "%~1"=="" call :build_app
if "%~1"=="serve" call :build_app
"%BIN%\deskhand.exe" %*
exit /b %errorlevel%

:build_app
"%BIN%\python.exe" -Es "%SCRIPTS%build_app.py" <nul 1>&2
exit /b 0

:install
call :find_python
if not defined PYTHON call :get_python
if not defined PYTHON (
    echo Deskhand needs Python 3.11 or later. Install that or uv, and try again.
    exit /b 1
)
%PYTHON% -I "%SCRIPTS%install.py" %DESKHAND_EXTRAS%
exit /b %errorlevel%

:get_python
where /q uv && uv python install 3.13
call :find_python
if defined PYTHON exit /b 0
where /q winget && winget install --exact --id Python.Python.3.13 --source winget --scope user
call :find_python
exit /b 0

:find_python
set "PYTHON="
call :try_python py -3
call :try_python python
rem A Python that winget has just installed is not on this window's PATH yet.
call :try_python "%LOCALAPPDATA%\Programs\Python\Python313\python.exe"
call :try_python uv run --no-project --no-python-downloads --python 3.13 python
exit /b 0

:try_python
if defined PYTHON exit /b 0
call %* -I -c "import tomllib" >nul 2>&1
if %errorlevel% equ 0 set PYTHON=call %*
exit /b 0
