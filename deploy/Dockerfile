# From the checkout's root:
#   docker build --file deploy/Dockerfile --tag hotcold .
#   docker run --publish 8765:8765 --volume hotcold:/data hotcold

# The full image has a compiler, for a dependency with no wheel for this platform.
FROM python:3.13-trixie AS build
COPY . /source
RUN python -m venv /opt/hotcold && /opt/hotcold/bin/pip install --no-cache-dir /source

FROM python:3.13-slim-trixie
# redis-server lets a lone container keep its games in /data.
RUN apt-get update \
    && apt-get install -y --no-install-recommends redis-server \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --home-dir /data --shell /usr/sbin/nologin hotcold \
    && install -d -o hotcold -g hotcold -m 700 /data /backups
COPY --from=build /opt/hotcold /opt/hotcold

# XDG_DATA_HOME moves the default folder. HOTCOLD_DATA_DIR would clash with HOTCOLD_REDIS.
ENV PATH=/opt/hotcold/bin:$PATH HOTCOLD_HOST=0.0.0.0 HOTCOLD_PORT=8765 XDG_DATA_HOME=/data
USER 10001:10001
WORKDIR /data
EXPOSE 8765

HEALTHCHECK --interval=5s --timeout=5s --start-period=30s \
    CMD ["python", "-c", "import http.client, os, sys; node = http.client.HTTPConnection('127.0.0.1', int(os.environ['HOTCOLD_PORT']), timeout=4); node.request('GET', '/healthz'); sys.exit(node.getresponse().status != 200)"]

ENTRYPOINT ["hotcold"]
CMD ["serve"]
