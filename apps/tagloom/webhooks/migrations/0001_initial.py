import django.core.validators
import django.db.models.deletion
import django.utils.timezone
import tagloom.webhooks.models
import uuid
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('projects', '0001_initial'),
    ]

    operations = [
        migrations.CreateModel(
            name='Webhook',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('url', models.URLField(max_length=500, validators=[django.core.validators.URLValidator(['http', 'https'])], verbose_name='address')),
                ('events', models.JSONField()),
                ('secret', models.CharField(default=tagloom.webhooks.models.new_secret, editable=False, max_length=60)),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='webhooks', to='projects.project')),
            ],
        ),
        migrations.CreateModel(
            name='Delivery',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('message_id', models.UUIDField(default=uuid.uuid4)),
                ('event', models.CharField(choices=[('submission.created', 'Someone submits an image'), ('images.finished', 'Images are finished'), ('model.trained', 'A model is trained'), ('job.ended', 'A job ends')], max_length=30)),
                ('body', models.TextField()),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('due_at', models.DateTimeField(db_index=True, default=django.utils.timezone.now, null=True)),
                ('delivered', models.BooleanField(default=False)),
                ('attempts', models.JSONField(default=list)),
                ('webhook', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='deliveries', to='webhooks.webhook')),
            ],
            options={
                'verbose_name_plural': 'deliveries',
            },
        ),
    ]
