# Used by `make dist`, which first generates bin/share.
version: 2
project_name: ssg

# Every build is a snapshot, which publishes nothing and needs no remote.
snapshot:
  version_template: "{{ .Env.VERSION }}"

builds:
  - main: ./cmd/ssg
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w {{ .Env.STAMP }}"]

archives:
  - format_overrides:
      - {goos: windows, formats: [zip]}
    files:
      - LICENSE
      - README.md
      - docs/*/*
      - {src: bin/share/completions/*, dst: completions, strip_parent: true}
      - {src: bin/share/man/*, dst: man, strip_parent: true}

nfpms:
  - formats: [deb]
    description: Guard for the tool calls of AI coding agents
    maintainer: The ssg authors
    license: MIT
    section: devel
    suggests: [gcc, git]
    contents:
      - {src: LICENSE, dst: /usr/share/doc/ssg/copyright}
      - {src: README.md, dst: /usr/share/doc/ssg/README.md}
      - {src: docs, dst: /usr/share/doc/ssg/docs, type: tree}
      - {src: bin/share/completions/ssg.bash, dst: /usr/share/bash-completion/completions/ssg}
      - {src: bin/share/completions/ssg.zsh, dst: /usr/share/zsh/vendor-completions/_ssg}
      - {src: bin/share/completions/ssg.fish, dst: /usr/share/fish/vendor_completions.d/ssg.fish}
      - {src: bin/share/man/*, dst: /usr/share/man/man1/}

checksum:
  name_template: checksums.txt
