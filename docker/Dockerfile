# From the project's root: docker build -f docker/Dockerfile -t kg .
FROM python:3.11-slim AS build
COPY . /source
RUN python -m venv /opt/kg && /opt/kg/bin/pip install --no-cache-dir /source
RUN KG_CACHE=/cache HF_HOME=/cache/huggingface /opt/kg/bin/kg fetch

FROM python:3.11-slim
RUN useradd --uid 10001 --create-home kg && install -d -o kg -g kg /workspace /cache /data
COPY --from=build /opt/kg /opt/kg
COPY --from=build --chown=kg:kg /cache /cache
ENV PATH=/opt/kg/bin:$PATH \
    KG_WORKSPACE=/workspace \
    KG_CACHE=/cache \
    HF_HOME=/cache/huggingface \
    NUMBA_CACHE_DIR=/cache/numba
USER 10001
VOLUME ["/workspace", "/cache"]
WORKDIR /data
EXPOSE 8000 7687
HEALTHCHECK --interval=15s --timeout=10s --start-period=60s \
    CMD ["python", "-c", "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/health')"]
ENTRYPOINT ["kg"]
CMD ["serve", "--host", "0.0.0.0"]
