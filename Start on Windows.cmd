@echo off
rem Double-click this file to open the workbook.
setlocal
set XCLASS_PYTHON=
if not exist "%~dp0start.py" (
    echo Extract the whole zip file first: right-click it and choose Extract All.
    echo Then double-click this file in the extracted folder.
    pause
    exit /b 1
)

rem The pinned libraries are built for Python 3.15, so it is preferred to a newer one.
call :try_python py -3.15
call :try_python py -3
call :try_python python
call :try_python python3
call :try_python "%LOCALAPPDATA%\Programs\Python\Python315\python.exe"
if not defined XCLASS_PYTHON (
    echo The workbook needs Python 3.15 or newer.
    echo Install it from https://www.python.org/downloads/ and then double-click this file again.
    pause
    exit /b 1
)

rem The failed goto ends the batch file while the rest of its line still runs,
rem so that Ctrl+C is not followed by the question "Terminate batch job?".
goto #_undefined_# 2>nul || title xclass workbook & %XCLASS_PYTHON% "%~dp0start.py" %* || pause

:try_python
if defined XCLASS_PYTHON exit /b
call %* -c "import sys; sys.exit(sys.version_info < (3, 15))" <nul >nul 2>&1 && set XCLASS_PYTHON=%*
exit /b
