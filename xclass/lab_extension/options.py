"""The JupyterLab options that enable the extension. Nothing is installed, so other servers are unaffected."""

from pathlib import Path

STATE_DIRECTORY_NAME = ".xclass-lab"
# The browser keeps a kernel active while its notebook is in view or holds state that is not stored.
_IDLE_TIMEOUT_SECONDS = 300


def list_extension_options(workbook_directory: Path) -> list[str]:
    """Return the command-line options for a server whose root is the absolute path `workbook_directory`."""
    package_directory = Path(__file__).resolve().parent
    return [
        f"--ServerApp.kernel_spec_manager_class={__package__}.kernel_manager.WorkbookKernelSpecManager",
        f"--MultiKernelManager.kernel_manager_class={__package__}.kernel_manager.WorkbookKernelManager",
        f"--MappingKernelManager.cull_idle_timeout={_IDLE_TIMEOUT_SECONDS}",
        "--MappingKernelManager.cull_interval=30",
        "--MappingKernelManager.cull_connected=True",
        "--LabApp.default_url=/xclass/continue",
        f"--LabApp.extra_labextensions_path={package_directory / 'labextensions'}",
        f"--LabApp.app_settings_dir={package_directory / 'settings'}",
        f"--LabApp.workspaces_dir={workbook_directory / STATE_DIRECTORY_NAME / 'workspaces'}",
    ]
