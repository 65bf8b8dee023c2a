name: xclass
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - ipywidgets>=8.1
  - jinja2>=3.1
  - jupyterlab>=4.2
  - markdown-it-py>=3
  - matplotlib>=3.9
  - mdit-py-plugins>=0.4
  - nbval>=0.11
  - numpy>=2
  - pandas>=2.2
  - platformdirs>=4
  - pytest>=8
  - pytest-xdist
  - scipy>=1.13
  - sympy>=1.13
  - pip
  - pip:
      - --editable .[test]
