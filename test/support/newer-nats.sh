#!/bin/sh
# Unpacks the nats-server of Debian 13 as the file $1, from the machine's own mirror. The system's apt state is untouched.
set -eu
[ ! -x "$1" ] || exit 0
. /etc/os-release
# shellcheck disable=SC2016
mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' "Release: $VERSION_CODENAME" "Component: main" | head -n 1)
[ -n "$mirror" ] || { echo "apt has no mirror for $VERSION_CODENAME" >&2; exit 1; }

work=$(mktemp -d "$1.XXXXXX")
trap 'rm -rf "$work"' EXIT
cd "$work"
mkdir -p lists/partial cache none
echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg target=Packages] $mirror trixie main" >sources.list
cat >apt.conf <<CONF
Dir::State::lists "$work/lists";
Dir::Cache "$work/cache";
Dir::Etc::sourcelist "$work/sources.list";
Dir::Etc::sourceparts "$work/none";
Acquire::Retries "3";
// These hooks tell the system that its own lists have changed.
#clear APT::Update;
CONF
apt-get -c apt.conf -qq --error-on=any update
apt-get -c apt.conf -qq download nats-server/trixie
dpkg-deb -x nats-server_*.deb files
files/usr/sbin/nats-server --version
mv files/usr/sbin/nats-server "$1"
