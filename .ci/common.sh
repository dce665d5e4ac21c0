# shellcheck shell=bash
# Sourced by each script here, so that it can run alone and from any folder.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

tools=${XDG_CACHE_HOME:-$HOME/.cache}/superargs-ci/tools
export PATH=$tools/bin:$PATH

fail() {
	echo "$0: $*" >&2
	exit 1
}

# main_job COMMAND... feeds the README's requests to COMMAND, and checks the replies.
main_job() {
	local replies expected
	replies=$("$@" <example/requests.jsonl) || fail "the main job ended with status $?"
	echo "$replies"
	for expected in \
		'"id":1,.*Unset: folder' \
		'"id":2,.*Updated successfully' \
		'"id":3,.*write the changelog' \
		'"id":4,.*Updated successfully' \
		'"id":5,.*water the tomatoes'; do
		grep -q "$expected" <<<"$replies" || fail "no reply of the main job matches $expected"
	done
}
