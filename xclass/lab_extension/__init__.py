"""The server side of the workbook's JupyterLab extension. `labextensions/` is built from the top-level `extension/`."""
