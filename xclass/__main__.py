from xclass.cli import main

raise SystemExit(main())
