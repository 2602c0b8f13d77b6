# From the top of the repository: docker build -f deploy/Dockerfile -t littletown .
FROM python:3.13-slim-trixie AS build
WORKDIR /source
COPY . .
RUN python -m venv /opt/littletown \
    && /opt/littletown/bin/pip install --no-cache-dir --constraint requirements/dev.txt .

FROM nats:2.15-alpine AS nats

FROM python:3.13-slim-trixie
# For the embedded server, which a container uses when it is given no LITTLETOWN_NATS_URL.
COPY --from=nats /usr/local/bin/nats-server /usr/local/bin/nats-server
COPY --from=build /opt/littletown /opt/littletown
RUN groupadd --gid 10001 littletown \
    && useradd --uid 10001 --gid 10001 --no-log-init --no-create-home --home-dir /data littletown \
    && install -d -o littletown -g littletown -m 700 /data
ENV PATH=/opt/littletown/bin:$PATH LITTLETOWN_DATA_DIR=/data
USER 10001:10001
WORKDIR /data
VOLUME /data
EXPOSE 8000
HEALTHCHECK --interval=10s --timeout=5s --start-period=60s \
    CMD ["python", "-c", "import urllib.request as r; r.build_opener(r.ProxyHandler({})).open('http://127.0.0.1:8000/healthz', timeout=4)"]
ENTRYPOINT ["littletown"]
CMD ["serve", "--host", "0.0.0.0", "--port", "8000"]
