# goreleaser release --snapshot --clean
version: 2
project_name: superargs

builds:
  - goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    env: [CGO_ENABLED=0]
    # Go stamps the tag or commit itself, so --version is the same as after go install.
    flags: [-trimpath, -buildvcs=true]
    ldflags: [-s -w]
    mod_timestamp: "946684800" # 2000-01-01, as below
    hooks:
      post:
        - cmd: .ci/licenses dist/licenses/{{ .Os }}_{{ .Arch }}/THIRD_PARTY_LICENSES
          env: ["GOOS={{ .Os }}", "GOARCH={{ .Arch }}"]

archives:
  - name_template: "{{ .ProjectName }}_{{ .Os }}_{{ .Arch }}"
    format_overrides:
      - goos: windows
        formats: [zip]
    # Nothing of the build machine goes in, so that a commit always gives the same bytes.
    builds_info: { mode: 0755, owner: root, group: root }
    files:
      - src: LICENSE
        info: &text { mode: 0644, owner: root, group: root, mtime: "2000-01-01T00:00:00Z" }
      - src: dist/licenses/{{ .Os }}_{{ .Arch }}/THIRD_PARTY_LICENSES
        strip_parent: true
        info: *text

checksum:
  name_template: checksums.txt

changelog:
  disable: true

release:
  disable: true
