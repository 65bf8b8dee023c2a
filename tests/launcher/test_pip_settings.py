from launcher.pip_settings import parse_pip_settings, translate_pip_settings


def test_variables_override_the_install_section_which_overrides_the_global_one():
    listing = r"""
WARNING: a line that is no setting
:env:.default-timeout='180'
download.index-url='https://download.example'
global.cert='C:\\Office\\a=b.pem'
global.index-url='https://global.example'
global.proxy=''
global.timeout='5'
install.index-url='https://install.example'
"""
    expected = {"timeout": "180", "cert": r"C:\Office\a=b.pem", "index-url": "https://install.example"}
    assert parse_pip_settings(listing) == expected


def test_office_settings_reach_uv(tmp_path):
    settings = {
        "index-url": "https://user:secret@index.example/simple",
        "extra-index-url": f"\nhttps://a.example\n{(tmp_path / 'missing').as_uri()}\n{tmp_path.as_uri()}",
        "find-links": f"https://b.example {tmp_path.as_uri()} missing",
        "trusted-host": "a.example\nb.example",
        "cert": str(tmp_path / "office.pem"),
        "proxy": "http://proxy.example:8080",
        "timeout": "90.5",
    }
    options, variables = translate_pip_settings(settings, {"SSL_CERT_FILE": "other.pem"})
    expected = {
        "UV_DEFAULT_INDEX": settings["index-url"],
        "UV_INDEX": f"https://a.example {tmp_path.as_uri()}",
        "UV_FIND_LINKS": f"https://b.example,{tmp_path.as_uri()}",
        "UV_INSECURE_HOST": "a.example b.example",
        "SSL_CERT_FILE": settings["cert"],
        "HTTPS_PROXY": settings["proxy"],
        "UV_HTTP_TIMEOUT": "90",
    }
    assert options == [] and {name: variables[name] for name in expected} == expected


def test_a_variable_of_uv_takes_precedence():
    _, variables = translate_pip_settings(
        {"index-url": "https://pip.example"}, {"UV_DEFAULT_INDEX": "https://uv.example"}
    )
    assert variables["UV_DEFAULT_INDEX"] == "https://uv.example"
