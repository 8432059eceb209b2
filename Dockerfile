FROM python:3.11-slim-bookworm

# For `tagloom backup` and `restore`. The client must not be older than the server.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends postgresql-client \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 1000 --user-group --home-dir /data --no-create-home tagloom \
    && install --directory --owner tagloom --group tagloom --mode 700 /data

WORKDIR /source
COPY requirements.txt .
RUN pip install --no-cache-dir --requirement requirements.txt
COPY . .
RUN pip install --no-cache-dir --no-deps .

# A container's own host name means nothing outside it, so printed links need an address.
ENV TAGLOOM_HOME=/data TAGLOOM_URL=http://127.0.0.1:8000 HF_HOME=/data/huggingface PYTHONUNBUFFERED=1
USER tagloom
WORKDIR /data
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["tagloom"]
CMD ["serve", "--host", "0.0.0.0"]
