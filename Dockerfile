FROM python:3.11-slim-bookworm

# For `tagloom backup` and `restore`. The client must not be older than the server.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends postgresql-client \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 1000 --home-dir /data --create-home tagloom

WORKDIR /source
COPY requirements.txt .
RUN pip install --no-cache-dir --requirement requirements.txt
COPY . .
RUN pip install --no-cache-dir --no-deps .

ENV TAGLOOM_HOME=/data HF_HOME=/data/huggingface PYTHONUNBUFFERED=1
USER tagloom
WORKDIR /data
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["tagloom"]
CMD ["serve", "--host", "0.0.0.0"]
